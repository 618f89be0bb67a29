package dev.agentharness.mcp;

import static java.util.Objects.requireNonNullElse;

import dev.agentharness.core.Effect;
import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonSchema;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillSpec;
import io.modelcontextprotocol.client.transport.HttpClientStreamableHttpTransport;
import io.modelcontextprotocol.spec.McpSchema.ListToolsResult;
import io.modelcontextprotocol.spec.McpSchema.Tool;
import io.modelcontextprotocol.spec.McpSchema.ToolAnnotations;
import java.net.URI;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** An MCP server whose tools are skills. Thread-safe; keep it open for as long as runs use them. */
public final class McpConnection implements AutoCloseable {
    private static final int MAX_PAGES = 1_000;

    private final Link link;
    private final String prefix;
    private final boolean trustHints;
    private final Map<String, Effect> effects;
    private final Set<String> errorsMeanNotDone;
    private final List<Skill<JsonNode, JsonNode>> skills;

    private McpConnection(Builder builder, Link link) {
        this.link = link;
        prefix = builder.prefix;
        trustHints = builder.trustHints;
        effects = Map.copyOf(builder.effects);
        errorsMeanNotDone = Set.copyOf(builder.errorsMeanNotDone);
        List<Tool> tools = tools();
        checkNames(tools.stream().map(Tool::name).toList());
        skills = tools.stream().map(this::skill).toList();
    }

    /** A server that runs as a child process. It inherits only a few harmless variables, such as {@code PATH}. */
    public static Builder stdio(String... command) {
        return stdio(List.of(command), Map.of());
    }

    /** As {@link #stdio(String...)}, with further environment variables. */
    public static Builder stdio(List<String> command, Map<String, String> environment) {
        if (command.isEmpty()) {
            throw new IllegalArgumentException("The command must name a program.");
        }
        List<String> words = List.copyOf(command);
        Map<String, String> variables = Map.copyOf(environment);
        return new Builder(onEnd -> new ChildTransport(words, variables, onEnd));
    }

    /** A server that speaks streamable HTTP at this URL, path included. */
    public static Builder http(String url) {
        return http(url, Map.of());
    }

    /** As {@link #http(String)}, with headers for every request, such as {@code Authorization}. */
    public static Builder http(String url, Map<String, String> headers) {
        URI uri = URI.create(url);
        HttpRequest.Builder request = HttpRequest.newBuilder(uri);
        headers.forEach(request::header);
        String endpoint = (uri.getRawPath().isEmpty() ? "/" : uri.getRawPath())
                + (uri.getRawQuery() == null ? "" : "?" + uri.getRawQuery());
        return new Builder(onEnd -> HttpClientStreamableHttpTransport.builder(
                        uri.resolve("/").toString())
                .endpoint(endpoint)
                .requestBuilder(request.copy())
                .jsonMapper(Wire.MAPPER)
                .build());
    }

    /** The tools that the server listed on connecting. A server cannot change them, or their effects, afterwards. */
    public List<Skill<JsonNode, JsonNode>> skills() {
        return skills;
    }

    /** Ends the session or the child process, once the calls in progress have ended. Later calls are refused. */
    @Override
    public void close() {
        link.close();
    }

    private List<Tool> tools() {
        List<Tool> tools = new ArrayList<>();
        String cursor = null;
        for (int pages = 0; pages < MAX_PAGES; pages++) {
            ListToolsResult page = page(cursor);
            tools.addAll(page.tools());
            String next = page.nextCursor();
            if (next == null || next.isEmpty()) {
                return tools;
            }
            if (next.equals(cursor)) {
                break;
            }
            cursor = next;
        }
        throw new HarnessException("MCP_PROTOCOL", "The MCP server's list of tools does not end.");
    }

    private ListToolsResult page(@Nullable String cursor) {
        return link.send(client -> client.listTools(cursor));
    }

    private void checkNames(List<String> offered) {
        Set<String> missing = new TreeSet<>(effects.keySet());
        missing.addAll(errorsMeanNotDone);
        offered.forEach(missing::remove);
        if (!missing.isEmpty()) {
            throw new IllegalArgumentException("The MCP server has no tool " + missing + ". It has " + offered + ".");
        }
    }

    private Skill<JsonNode, JsonNode> skill(Tool tool) {
        Effect effect = effects.getOrDefault(tool.name(), hinted(tool.annotations()));
        String name = prefix + tool.name().replaceAll("\\s", "_");
        return Skill.of(
                SkillSpec.of(name, requireNonNullElse(tool.description(), ""), effect),
                JsonSchema.of(Json.tree(tool.inputSchema())),
                JsonNode.class,
                new RemoteTool(link, tool.name(), effect, errorsMeanNotDone.contains(tool.name())));
    }

    private Effect hinted(@Nullable ToolAnnotations hints) {
        if (!trustHints || hints == null) {
            return Effect.AT_MOST_ONCE;
        }
        if (Boolean.TRUE.equals(hints.readOnlyHint())) {
            return Effect.READ_ONLY;
        }
        return Boolean.TRUE.equals(hints.idempotentHint()) ? Effect.IDEMPOTENT : Effect.AT_MOST_ONCE;
    }

    /** Tools are named here as the server names them, without the prefix. */
    public static final class Builder {
        private final Session.Dialer dialer;
        private final Map<String, Effect> effects = new HashMap<>();
        private final Set<String> errorsMeanNotDone = new HashSet<>();
        private String prefix = "";
        private boolean trustHints;
        private Duration timeout = Duration.ofSeconds(60);

        private Builder(Session.Dialer dialer) {
            this.dialer = dialer;
        }

        /** Goes before each skill's name, to keep two servers' tools apart. */
        public Builder prefix(String value) {
            prefix = value;
            return this;
        }

        /** A tool's effect, whatever the server hints. The default is {@link Effect#AT_MOST_ONCE}. */
        public Builder effect(String tool, Effect effect) {
            effects.put(tool, effect);
            return this;
        }

        /** Takes effects from the server's {@code readOnlyHint} and {@code idempotentHint}. A false hint can repeat a write. */
        public Builder trustHints() {
            trustHints = true;
            return this;
        }

        /** Says that these tools have written nothing when they give {@code isError}, so the model may be told. */
        public Builder errorsMeanNotDone(String... tools) {
            errorsMeanNotDone.addAll(List.of(tools));
            return this;
        }

        /** How long to wait for each answer of the server. The default is a minute. */
        public Builder timeout(Duration value) {
            if (value.isNegative() || value.isZero()) {
                throw new IllegalArgumentException("The timeout must be positive, not " + value + ".");
            }
            timeout = value;
            return this;
        }

        /**
         * Connects and lists the tools.
         *
         * @throws HarnessException if the server cannot be reached
         * @throws IllegalArgumentException if a tool that was named here is not in the list
         */
        public McpConnection connect() {
            Link link = new Link(dialer, timeout);
            try {
                return new McpConnection(this, link);
            } catch (RuntimeException e) {
                link.close();
                throw e;
            }
        }
    }
}
