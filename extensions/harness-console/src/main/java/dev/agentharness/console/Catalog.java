package dev.agentharness.console;

import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.graph.Graph;
import dev.agentharness.graph.GraphFlow;
import dev.agentharness.loop.Agent;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillRegistry;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.JsonNode;

/** The runtime, with the flows and skills that the console knows. */
final class Catalog {
    final HarnessRuntime runtime;
    private final List<Flow<?, ?>> flows;
    private final List<SkillRegistry> registries;
    private final Map<JavaType, Set<String>> secrets = new ConcurrentHashMap<>();
    private final Map<Skill<?, ?>, Set<String>> secretArguments = Collections.synchronizedMap(new WeakHashMap<>());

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
        Set<String> names = new HashSet<>();
        List<Skill<?, ?>> known = new ArrayList<>(skills());
        for (Flow<?, ?> flow : flows().values()) {
            names.addAll(secretsOf(flow.inputType()));
            names.addAll(secretsOf(flow.outputType()));
            if (flow instanceof Agent<?> agent) {
                known.addAll(agent.skills());
            }
        }
        for (Skill<?, ?> skill : known) {
            names.addAll(secretArguments.computeIfAbsent(skill, Skill::sensitiveNames));
            names.addAll(secretsOf(skill.outputType()));
        }
        return new Masks(names);
    }

    private Set<String> secretsOf(JsonType<?> type) {
        return secrets.computeIfAbsent(type.javaType(), any -> type.sensitiveNames());
    }
}
