/** Features at two sizes. */
@NullMarked
package dev.agentharness.benchmarks.wide;

import org.jspecify.annotations.NullMarked;
