/** What every contender shares. */
@NullMarked
package dev.agentharness.benchmarks.common;

import org.jspecify.annotations.NullMarked;
