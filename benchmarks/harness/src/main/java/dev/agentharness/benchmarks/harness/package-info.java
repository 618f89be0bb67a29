/** This library, through its public API with default settings. */
@NullMarked
package dev.agentharness.benchmarks.harness;

import org.jspecify.annotations.NullMarked;
