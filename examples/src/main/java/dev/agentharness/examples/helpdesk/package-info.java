/** An IT help desk: a graph of agents over a knowledge base and a ticket system. */
@NullMarked
package dev.agentharness.examples.helpdesk;

import org.jspecify.annotations.NullMarked;
