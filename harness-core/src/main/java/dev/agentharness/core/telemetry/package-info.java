/** Spans, metrics and log lines, on the OpenTelemetry API. The library's modules and its adapters use this. */
@NullMarked
package dev.agentharness.core.telemetry;

import org.jspecify.annotations.NullMarked;
