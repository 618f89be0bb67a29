package dev.agentharness.mcp;

import dev.agentharness.core.Caller;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.skills.SkillRegistry;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Skills and flows, offered as the tools of an MCP server. Every call is a run. Immutable. */
public final class McpService {
    /** How many requests one transport answers at a time; more wait their turn. */
    static final int MAX_REQUESTS = 64;

    private final String name;
    private final ServedTools tools;

    private McpService(String name, ServedTools tools) {
        this.name = name;
        this.tools = tools;
    }

    /** Skill calls are runs of the flow {@code mcp:NAME}, so services that share a store need different names. */
    public static Builder builder(String name) {
        return new Builder(name);
    }

    /** For {@link HarnessRuntime.Builder#flows}, so that calls that were open at a restart are carried on. */
    public Flow<?, ?>[] flows() {
        return tools.flows();
    }

    /** Serves until {@code in} ends and every request is answered. Nothing else may write to {@code out}. */
    public void serveStdio(HarnessRuntime runtime, InputStream in, OutputStream out) {
        StdioServer.serve(Responder.of(name, tools, runtime), in, out);
    }

    /** Prepares to serve streamable HTTP to clients that send this bearer token, of at least 16 characters. */
    public McpHttpServer.Builder http(HarnessRuntime runtime, String token) {
        return new McpHttpServer.Builder(Responder.of(name, tools, runtime), token);
    }

    /** From {@link McpService#builder}. */
    public static final class Builder {
        private final String name;
        private final Map<String, ServedTools.Described> flows = new LinkedHashMap<>();
        private SkillRegistry registry = SkillRegistry.of(List.of());
        private Caller caller = Caller.ANONYMOUS;
        // Under the minute that clients commonly wait, so that they get the run id instead of their own timeout.
        private Duration timeout = Duration.ofSeconds(50);

        private Builder(String name) {
            this.name = name;
        }

        /** Serves the skills that are visible to the caller. */
        public Builder skills(SkillRegistry value) {
            registry = value;
            return this;
        }

        /** Serves a flow, such as an agent or a graph, as a tool of the same name. */
        public Builder flow(Flow<?, ?> flow, String description) {
            if (flows.putIfAbsent(flow.name(), new ServedTools.Described(flow, description)) != null) {
                throw duplicate(flow.name());
            }
            return this;
        }

        /** On whose behalf every client acts. The default is anonymous, with no roles. */
        public Builder caller(Caller value) {
            caller = value;
            return this;
        }

        /** How long a call waits for its run, which goes on afterwards. The default is 50 seconds. */
        public Builder timeout(Duration value) {
            if (value.isNegative() || value.isZero()) {
                throw new IllegalArgumentException("The timeout must be positive, not " + value + ".");
            }
            timeout = value;
            return this;
        }

        public McpService build() {
            for (String flow : flows.keySet()) {
                if (registry.find(flow).isPresent()) {
                    throw duplicate(flow);
                }
            }
            return new McpService(name, new ServedTools(name, registry, new LinkedHashMap<>(flows), caller, timeout));
        }

        private static IllegalArgumentException duplicate(String tool) {
            return new IllegalArgumentException("Two tools are named \"" + tool + "\".");
        }
    }
}
