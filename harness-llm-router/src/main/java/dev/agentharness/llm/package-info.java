/** Models and the router: start with {@link dev.agentharness.llm.OpenAiChatModel} and {@link dev.agentharness.llm.ModelRouter}. */
@NullMarked
package dev.agentharness.llm;

import org.jspecify.annotations.NullMarked;
