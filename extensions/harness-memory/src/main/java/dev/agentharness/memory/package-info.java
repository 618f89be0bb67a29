/** Long-term and structured memory, scoped by tenant and user. */
@NullMarked
package dev.agentharness.memory;

import org.jspecify.annotations.NullMarked;
