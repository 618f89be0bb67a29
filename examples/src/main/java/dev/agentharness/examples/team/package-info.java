/** A researcher and a writer that work as separate runs. */
@NullMarked
package dev.agentharness.examples.team;

import org.jspecify.annotations.NullMarked;
