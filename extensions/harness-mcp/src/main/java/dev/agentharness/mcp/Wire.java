package dev.agentharness.mcp;

import io.modelcontextprotocol.json.McpJsonMapper;
import io.modelcontextprotocol.json.TypeRef;
import io.modelcontextprotocol.json.jackson3.JacksonMcpJsonMapper;
import io.modelcontextprotocol.spec.McpSchema.Implementation;
import java.util.Map;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What the client and the server agree on. */
final class Wire {
    /** In a result's {@code _meta}: the id of a run that did not complete, and so may have written or yet write. */
    static final String UNFINISHED_RUN = "dev.agentharness/unfinishedRun";

    // The SDK's own mapper would round an amount of money to a double.
    static final JsonMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build();
    static final McpJsonMapper MAPPER = new JacksonMcpJsonMapper(JSON);

    private Wire() {}

    static Map<String, Object> map(JsonNode object) {
        return MAPPER.convertValue(object, new TypeRef<Map<String, Object>>() {});
    }

    static Implementation identity(String name) {
        return Implementation.builder(name, "1").build();
    }
}
