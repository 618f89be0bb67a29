/** The help desk, with its traces sent over OTLP and its metrics served to Prometheus. */
@NullMarked
package dev.agentharness.examples.telemetry;

import org.jspecify.annotations.NullMarked;
