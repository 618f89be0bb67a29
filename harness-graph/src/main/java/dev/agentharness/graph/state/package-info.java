/** Internal: a graph's state, and the differences that the journal stores. Not for applications. */
@NullMarked
package dev.agentharness.graph.state;

import org.jspecify.annotations.NullMarked;
