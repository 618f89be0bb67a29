/** Runs the contenders side by side. */
@NullMarked
package dev.agentharness.benchmarks.driver;

import org.jspecify.annotations.NullMarked;
