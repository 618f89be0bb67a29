package dev.agentharness.mcp;

import static java.util.Objects.requireNonNullElse;

import dev.agentharness.core.Caller;
import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.error.InvalidValueException;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonSchema;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillCaller;
import dev.agentharness.skills.SkillRegistry;
import dev.agentharness.skills.SkillResult;
import io.modelcontextprotocol.spec.McpError;
import io.modelcontextprotocol.spec.McpSchema.CallToolRequest;
import io.modelcontextprotocol.spec.McpSchema.CallToolResult;
import io.modelcontextprotocol.spec.McpSchema.ErrorCodes;
import io.modelcontextprotocol.spec.McpSchema.Tool;
import io.modelcontextprotocol.spec.McpSchema.ToolAnnotations;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.JsonNode;

/** Lists a service's tools, and makes each call a run. */
final class ServedTools {
    private static final Logger LOG = LoggerFactory.getLogger(ServedTools.class);

    private final SkillRegistry registry;
    private final Map<String, Described> flows;
    private final Caller caller;
    private final Duration timeout;
    private final Flow<SkillCall, SkillResult<JsonNode>> skillFlow;

    record Described(Flow<?, ?> flow, String description) {}

    record SkillCall(String skill, JsonNode arguments) {}

    ServedTools(String name, SkillRegistry registry, Map<String, Described> flows, Caller caller, Duration timeout) {
        this.registry = registry;
        this.flows = flows;
        this.caller = caller;
        this.timeout = timeout;
        skillFlow = Flow.of(
                "mcp:" + name,
                JsonType.of(SkillCall.class),
                JsonType.of(new TypeReference<SkillResult<JsonNode>>() {}),
                (call, run) -> SkillCaller.call(
                        run, "call", registry, call.skill(), call.arguments().toString()));
    }

    Flow<?, ?>[] flows() {
        return Stream.<Flow<?, ?>>concat(
                        Stream.of(skillFlow), flows.values().stream().map(Described::flow))
                .toArray(Flow<?, ?>[]::new);
    }

    List<Tool> list() {
        return Stream.concat(
                        skills().map(skill -> tool(
                                skill.spec().name(), skill.spec().description(), skill.inputSchema(), reads(skill))),
                        flows.values().stream()
                                .map(each -> tool(
                                        each.flow().name(),
                                        each.description(),
                                        each.flow().inputType().schema(),
                                        false)))
                .toList();
    }

    CallToolResult call(HarnessRuntime runtime, CallToolRequest request) {
        JsonNode arguments = Json.tree(requireNonNullElse(request.arguments(), Map.of()));
        Described described = flows.get(request.name());
        try {
            return described == null
                    ? callSkill(runtime, request.name(), arguments)
                    : callFlow(runtime, described.flow(), arguments);
        } catch (InvalidValueException e) {
            return Replies.notDone(SkillResult.INVALID_ARGUMENTS + ": " + e.getMessage());
        }
    }

    /** Read for every request, because a registry may change while it is served. */
    private Stream<Skill<?, ?>> skills() {
        return registry.visibleTo(caller).stream()
                .filter(skill -> !flows.containsKey(skill.spec().name()));
    }

    private CallToolResult callSkill(HarnessRuntime runtime, String name, JsonNode arguments) {
        Skill<?, ?> skill = skills().filter(each -> each.spec().name().equals(name))
                .findFirst()
                .orElseThrow(() -> McpError.builder(ErrorCodes.INVALID_PARAMS)
                        .message("There is no tool \"" + name + "\".")
                        .build());
        var call = new SkillCall(name, Json.parse(new ToolInput(skill.inputSchema()).from(arguments)));
        return run(runtime, skillFlow, call, !reads(skill), Replies::of);
    }

    private <I, O> CallToolResult callFlow(HarnessRuntime runtime, Flow<I, O> flow, JsonNode arguments) {
        I input = flow.inputType().parse(new ToolInput(flow.inputType().schema()).from(arguments));
        return run(
                runtime,
                flow,
                input,
                true,
                output -> Replies.value(flow.outputType().toTree(output), List.of()));
    }

    private <I, O> CallToolResult run(
            HarnessRuntime runtime, Flow<I, O> flow, I input, boolean mayWrite, Function<O, CallToolResult> reply) {
        // Chosen here, so that the client has an id to look for even if the store fails.
        String id = "mcp-" + UUID.randomUUID();
        try {
            RunResult<O> result =
                    runtime.start(flow, input, RunOptions.id(id).caller(caller)).result(timeout);
            return result.status() == RunStatus.COMPLETED
                    ? reply.apply(result.output())
                    : Replies.unfinished(id, result.toString(), mayWrite);
        } catch (RuntimeException e) {
            LOG.warn("Run \"{}\" could not be started or followed", id, e);
            return Replies.unfinished(
                    id, "Run \"" + id + "\" could not be started or followed; the server's log says why.", mayWrite);
        }
    }

    private static boolean reads(Skill<?, ?> skill) {
        return skill.spec().effect() == Effect.READ_ONLY;
    }

    /** An IDEMPOTENT skill gets no hint: a repeated call is a new run, with a new key. */
    private static Tool tool(String name, String description, JsonSchema input, boolean reads) {
        return Tool.builder(name, new ToolInput(input).published())
                .description(description)
                .annotations(ToolAnnotations.builder().readOnlyHint(reads).build())
                .build();
    }
}
