/** Agents: start with {@link dev.agentharness.loop.Agent#builder}. */
@NullMarked
package dev.agentharness.loop;

import org.jspecify.annotations.NullMarked;
