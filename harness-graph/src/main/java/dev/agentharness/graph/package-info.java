/** State graphs: start with {@link dev.agentharness.graph.Graph#builder}. */
@NullMarked
package dev.agentharness.graph;

import org.jspecify.annotations.NullMarked;
