/** LangGraph4j as a contender. */
@NullMarked
package dev.agentharness.benchmarks.langgraph4j;

import org.jspecify.annotations.NullMarked;
