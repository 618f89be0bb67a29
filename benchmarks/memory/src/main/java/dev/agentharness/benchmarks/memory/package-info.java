/** Measures search in long-term memory. */
@NullMarked
package dev.agentharness.benchmarks.memory;

import org.jspecify.annotations.NullMarked;
