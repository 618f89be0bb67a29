/** Durable runs: start with {@link dev.agentharness.core.HarnessRuntime} and {@link dev.agentharness.core.Flow}. */
@NullMarked
package dev.agentharness.core;

import org.jspecify.annotations.NullMarked;
