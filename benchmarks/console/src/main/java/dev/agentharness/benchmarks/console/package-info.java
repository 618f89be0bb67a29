/** The console on a large store, and with many listeners. */
@NullMarked
package dev.agentharness.benchmarks.console;

import org.jspecify.annotations.NullMarked;
