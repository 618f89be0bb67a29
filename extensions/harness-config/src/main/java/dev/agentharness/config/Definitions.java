package dev.agentharness.config;

import dev.agentharness.core.Flow;
import dev.agentharness.core.json.JsonSchema;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.graph.GraphFlow;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.loop.Guard;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillRegistry;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The models and flows of a YAML or JSON file. Thread-safe.
 *
 * <pre>{@code
 * try (Definitions definitions = Definitions.loader().skills(SkillRegistry.discover()).load(Path.of("agents.yaml"));
 *         HarnessRuntime runtime = HarnessRuntime.builder().store(store).flows(definitions.flows()).build()) {
 *     runtime.run(definitions.flow("greeter", String.class, String.class), "Hello");
 * }
 * }</pre>
 */
public final class Definitions implements AutoCloseable {
    private final Path file;
    private final List<SkillRegistry> registries;
    private final Map<String, Flow<?, ?>> javaFlows;
    private final Map<String, ChatModel> javaModels;
    private final Map<String, Guard> guards;
    private final Map<String, String> environment;

    /** By their settings, so that a reload keeps a router's health and totals. Older ones may still serve a run. */
    private final Map<String, Models> routers = new HashMap<>();

    private volatile Edition edition;

    private Definitions(Path file, Loader loader) {
        this.file = file;
        registries = List.copyOf(loader.registries);
        javaFlows = new LinkedHashMap<>(loader.flows);
        javaModels = new LinkedHashMap<>(loader.models);
        guards = new LinkedHashMap<>(loader.guards);
        environment = loader.environment;
        edition = read();
    }

    public static Loader loader() {
        return new Loader();
    }

    /** The JSON Schema of a definition file, for editors. */
    public static JsonSchema schema() {
        return Format.schema();
    }

    /** Of the file's agents, pipelines, orchestrators and graphs. */
    public List<String> names() {
        return List.copyOf(edition.flows.keySet());
    }

    /** Every flow, for {@code HarnessRuntime.builder().flows(...)}, so that the runtime carries on their runs. */
    public Flow<?, ?>[] flows() {
        return names().stream().map(this::flow).toArray(Flow<?, ?>[]::new);
    }

    /** A flow that takes and gives JSON, and follows reloads. That of a graph is a {@link GraphFlow}. */
    public Flow<JsonNode, JsonNode> flow(String name) {
        return PinnedFlow.of(name, () -> edition);
    }

    /** As {@link #flow(String)}, with Java types that have the same JSON. */
    public <I, O> Flow<I, O> flow(String name, Class<I> input, Class<O> output) {
        return typed(flow(name), JsonType.of(input), JsonType.of(output));
    }

    public <I, O> Flow<I, O> flow(String name, TypeReference<I> input, TypeReference<O> output) {
        return typed(flow(name), JsonType.of(input), JsonType.of(output));
    }

    public Models models() {
        return edition.parts.models();
    }

    /**
     * Reads the file and its prompts again, for the runs that start from now on.
     *
     * @throws DefinitionException listing the mistakes, and then nothing has changed
     */
    public synchronized void reload() {
        edition = read();
    }

    /** Closes the models' connections. Close the runtime first. */
    @Override
    public synchronized void close() {
        routers.values().forEach(Models::close);
    }

    private Edition read() {
        Element written = Document.read(file);
        ObjectNode tree = (ObjectNode) written.value().deepCopy();
        if (tree.get("models") instanceof ObjectNode models) {
            models.remove(javaModels.keySet());
        }
        Element expanded = Environment.expand(written.withValue(tree), environment);
        Format.check(expanded);
        Element root = Prompt.inlineFiles(expanded, file);
        SkillRegistry all = SkillRegistry.of(registries.stream()
                .flatMap(registry -> registry.skills().stream())
                .toList());
        Map<String, Skill<?, ?>> skills = new TreeMap<>();
        all.skills().forEach(skill -> skills.put(skill.spec().name(), skill));
        String settings =
                Models.SECTIONS.stream().map(root.value()::path).toList().toString();
        Models models =
                routers.containsKey(settings) ? routers.get(settings) : new Models(root, javaModels, environment);
        try {
            Edition next = new Edition(root, new Parts(skills, javaFlows, guards, models));
            routers.put(settings, models);
            return next;
        } finally {
            if (!routers.containsKey(settings)) {
                models.close();
            }
        }
    }

    private static <I, O> Flow<I, O> typed(Flow<JsonNode, JsonNode> flow, JsonType<I> input, JsonType<O> output) {
        return Flow.of(flow.name(), input, output, (value, run) -> output.fromTree(flow.run(input.toTree(value), run)));
    }

    /** Collects what a file may refer to by name. */
    public static final class Loader {
        private final List<SkillRegistry> registries = new ArrayList<>();
        private final Map<String, Flow<?, ?>> flows = new LinkedHashMap<>();
        private final Map<String, ChatModel> models = new LinkedHashMap<>();
        private final Map<String, Guard> guards = new LinkedHashMap<>();
        private Map<String, String> environment = System.getenv();

        private Loader() {}

        public Loader skills(Skill<?, ?>... values) {
            return skills(List.of(values));
        }

        public Loader skills(Collection<? extends Skill<?, ?>> values) {
            return skills(SkillRegistry.of(values));
        }

        /** The registry is read at each load and reload. */
        public Loader skills(SkillRegistry registry) {
            registries.add(registry);
            return this;
        }

        /** Flows written in Java, for nodes and orchestrators to name. */
        public Loader flows(Flow<?, ?>... values) {
            for (Flow<?, ?> flow : values) {
                if (flows.putIfAbsent(flow.name(), flow) != null) {
                    throw new IllegalArgumentException("Two flows are named \"" + flow.name() + "\".");
                }
            }
            return this;
        }

        /** A model from Java. It replaces the file's model of that name, as a scripted one does in a test. */
        public Loader model(String name, ChatModel model) {
            models.put(name, model);
            return this;
        }

        public Loader guard(String name, Guard guard) {
            guards.put(name, guard);
            return this;
        }

        /** In place of the process's environment. */
        public Loader environment(Map<String, String> variables) {
            environment = Map.copyOf(variables);
            return this;
        }

        /**
         * Reads a file: as JSON if its name ends in {@code .json}, and else as YAML. No model is called.
         *
         * @throws DefinitionException listing the mistakes
         */
        public Definitions load(Path file) {
            return new Definitions(file, this);
        }
    }
}
