/** Scores versions of an agent on a data set, as stored runs. */
@NullMarked
package dev.agentharness.testkit.eval;

import org.jspecify.annotations.NullMarked;
