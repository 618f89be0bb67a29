package dev.agentharness.core.telemetry;

import io.opentelemetry.api.common.AttributeKey;
import java.util.List;
import java.util.Map;

/** Every name that telemetry uses. The {@code gen_ai} ones follow semantic conventions 1.41, which may still change. */
public final class Conventions {
    public static final String WORKFLOW = "invoke_workflow";
    public static final String AGENT = "invoke_agent";
    public static final String TOOL = "execute_tool";
    public static final String CHAT = "chat";

    public static final AttributeKey<String> PROVIDER = AttributeKey.stringKey("gen_ai.provider.name");
    public static final AttributeKey<String> MODEL = AttributeKey.stringKey("gen_ai.request.model");
    public static final AttributeKey<List<String>> FINISH_REASONS =
            AttributeKey.stringArrayKey("gen_ai.response.finish_reasons");
    public static final AttributeKey<Long> INPUT_TOKENS = AttributeKey.longKey("gen_ai.usage.input_tokens");
    public static final AttributeKey<Long> OUTPUT_TOKENS = AttributeKey.longKey("gen_ai.usage.output_tokens");
    public static final AttributeKey<Long> CACHE_READ_TOKENS =
            AttributeKey.longKey("gen_ai.usage.cache_read.input_tokens");
    public static final AttributeKey<Long> CACHE_WRITE_TOKENS =
            AttributeKey.longKey("gen_ai.usage.cache_creation.input_tokens");
    public static final AttributeKey<Long> REASONING_TOKENS =
            AttributeKey.longKey("gen_ai.usage.reasoning.output_tokens");
    public static final AttributeKey<String> CONVERSATION = AttributeKey.stringKey("gen_ai.conversation.id");
    public static final AttributeKey<String> RUN = AttributeKey.stringKey("harness.run.id");
    public static final AttributeKey<String> PATH = AttributeKey.stringKey("harness.path");
    public static final AttributeKey<String> OUTCOME = AttributeKey.stringKey("harness.outcome");

    /** The keys in slf4j's MDC. */
    public static final String LOG_RUN = "run_id";

    public static final String LOG_TRACE = "trace_id";

    static final AttributeKey<String> OPERATION = AttributeKey.stringKey("gen_ai.operation.name");
    static final AttributeKey<String> ERROR = AttributeKey.stringKey("error.type");
    static final AttributeKey<String> FLOW_NAME = AttributeKey.stringKey("gen_ai.workflow.name");
    static final AttributeKey<String> TOOL_NAME = AttributeKey.stringKey("gen_ai.tool.name");
    static final AttributeKey<String> TOKEN_TYPE = AttributeKey.stringKey("gen_ai.token.type");
    static final AttributeKey<String> BREAKER = AttributeKey.stringKey("harness.breaker");

    /** What the second word of a span's name is, for the operations that the conventions define. */
    static final Map<String, AttributeKey<String>> SUBJECTS = Map.of(
            WORKFLOW, FLOW_NAME, AGENT, AttributeKey.stringKey("gen_ai.agent.name"), TOOL, TOOL_NAME, CHAT, MODEL);

    static final String MODEL_DURATION = "gen_ai.client.operation.duration";
    static final String TOKEN_USAGE = "gen_ai.client.token.usage";

    private Conventions() {}
}
