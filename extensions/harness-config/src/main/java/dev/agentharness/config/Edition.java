package dev.agentharness.config;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.agentharness.core.Flow;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.core.store.Hashes;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;

/** The flows of one reading of a file, and earlier versions of them as the journal brings those back. */
final class Edition {
    private static final int MOST_EARLIER_VERSIONS = 256;

    /**
     * What a run records of its definition. Models and routes are left out: their keys must not be stored, and an
     * address read from the journal must never be sent a key.
     *
     * @param version a hash of {@code source}
     * @param prompts a hash of each prompt that the flow uses
     * @param source the flow's entry in the file, and the entries that it refers to
     */
    record Pin(String version, Map<String, String> prompts, JsonNode source) {
        static Pin of(JsonNode source) {
            Map<String, String> prompts = new TreeMap<>();
            source.path("prompts")
                    .forEachEntry((name, prompt) ->
                            prompts.put(name, Hashes.of(prompt.path("text").asString())));
            return new Pin(Hashes.of(source.toString()), prompts, source);
        }
    }

    /** A flow as the file has it now, with its types as JSON. */
    record Current(Flow<?, ?> flow, Pin pin, JsonType<JsonNode> input, JsonType<JsonNode> output) {}

    final Parts parts;
    final Map<String, Current> flows = new LinkedHashMap<>();
    private final Cache<String, Map<String, Assembly.Built>> earlier =
            Caffeine.newBuilder().maximumSize(MOST_EARLIER_VERSIONS).build();

    Edition(Element root, Parts parts) {
        this.parts = parts;
        Assembly.build(root, parts)
                .forEach((name, built) -> flows.put(
                        name,
                        new Current(
                                built.flow(),
                                Pin.of(built.source()),
                                JsonType.of(built.flow().inputType().schema()),
                                JsonType.of(built.flow().outputType().schema()))));
    }

    Current current(String name) {
        Current current = flows.get(name);
        if (current == null) {
            throw new IllegalArgumentException(Spelling.unknown("flow", name, flows.keySet()));
        }
        return current;
    }

    /** Throws {@link DefinitionException} if a skill, a model or another part that the pin names is gone. */
    Flow<?, ?> pinned(String name, Pin pin) {
        // A fork may have edited the source and left its version.
        String version = Hashes.of(pin.source().toString());
        Current current = flows.get(name);
        if (current != null && current.pin().version().equals(version)) {
            return current.flow();
        }
        Element root = Element.root("the definition that the run began with", pin.source(), Map.of());
        Assembly.Built built = earlier.get(version, key -> {
                    Format.check(root);
                    return Assembly.build(root, parts);
                })
                .get(name);
        if (built == null) {
            throw root.mistake("it has no flow \"" + name + "\"");
        }
        return built.flow();
    }
}
