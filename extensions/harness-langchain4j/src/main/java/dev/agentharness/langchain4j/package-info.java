/** LangChain4j's chat models, embedding models and tools as the harness's own. */
@NullMarked
package dev.agentharness.langchain4j;

import org.jspecify.annotations.NullMarked;
