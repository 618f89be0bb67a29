package dev.agentharness.console;

import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.graph.Graph;
import dev.agentharness.graph.GraphFlow;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillRegistry;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.JsonNode;

/** The runtime, with the flows and skills that the console knows. */
final class Catalog {
    final HarnessRuntime runtime;
    private final List<Flow<?, ?>> flows;
    private final List<SkillRegistry> registries;
    private final Map<JavaType, Set<String>> secrets = new ConcurrentHashMap<>();

    Catalog(HarnessRuntime runtime, List<Flow<?, ?>> flows, List<SkillRegistry> registries) {
        this.runtime = runtime;
        this.flows = flows;
        this.registries = registries;
    }

    /** By name. The runtime's own instance wins. */
    Map<String, Flow<?, ?>> flows() {
        Map<String, Flow<?, ?>> all = new TreeMap<>();
        Stream.concat(flows.stream(), runtime.flows().stream()).forEach(flow -> all.put(flow.name(), flow));
        return all;
    }

    Flow<?, ?> flow(String name) {
        return Optional.ofNullable(flows().get(name))
                .orElseThrow(() -> Refusal.notFound("There is no flow \"" + name + "\"."));
    }

    List<Skill<?, ?>> skills() {
        return registries.stream()
                .flatMap(registry -> registry.skills().stream())
                .toList();
    }

    RunHandle<JsonNode> run(Call call) {
        return runtime.handle(call.tenant(), call.required("id"));
    }

    Optional<Graph<?>> graphOf(RunHandle<?> run) {
        return flows().get(run.info().flow()) instanceof GraphFlow<?> flow
                ? Optional.of(flow.graphOf(run))
                : Optional.empty();
    }

    Masks masks() {
        return new Masks(Stream.<JsonType<?>>concat(
                        flows().values().stream().flatMap(flow -> Stream.of(flow.inputType(), flow.outputType())),
                        skills().stream().flatMap(skill -> Stream.of(skill.inputType(), skill.outputType())))
                .flatMap(type -> secrets.computeIfAbsent(type.javaType(), Masks::sensitiveNames).stream())
                .collect(Collectors.toSet()));
    }
}
