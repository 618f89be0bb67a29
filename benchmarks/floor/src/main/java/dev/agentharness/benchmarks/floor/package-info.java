/** What the loop costs with no harness. */
@NullMarked
package dev.agentharness.benchmarks.floor;

import org.jspecify.annotations.NullMarked;
