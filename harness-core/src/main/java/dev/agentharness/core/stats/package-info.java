/** Figures over stored runs. */
@NullMarked
package dev.agentharness.core.stats;

import org.jspecify.annotations.NullMarked;
