/** Runs on a fleet of Temporal workers. Temporal carries ids, and the journal stays in the store. */
@NullMarked
package dev.agentharness.temporal;

import org.jspecify.annotations.NullMarked;
