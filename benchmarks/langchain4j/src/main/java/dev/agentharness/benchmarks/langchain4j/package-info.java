/** LangChain4j in its fastest configuration that we know. */
@NullMarked
package dev.agentharness.benchmarks.langchain4j;

import org.jspecify.annotations.NullMarked;
