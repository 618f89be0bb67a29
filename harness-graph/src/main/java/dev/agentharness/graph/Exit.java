package dev.agentharness.graph;

import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.json.Json;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The way out of a node. What {@link #choose} gives is stored: a node's name, or an object for parallel work. */
sealed interface Exit<S> {
    String JOIN = "join";
    String BRANCHES = "branches";
    String EACH = "each";

    String from();

    List<String> targets();

    /** Where parallel branches meet. */
    default Optional<String> meeting() {
        return Optional.empty();
    }

    JsonNode choose(Supplier<S> state) throws Exception;

    record Plain<S>(String from, String to) implements Exit<S> {
        @Override
        public List<String> targets() {
            return List.of(to);
        }

        @Override
        public JsonNode choose(Supplier<S> state) {
            return JsonNodeFactory.instance.stringNode(to);
        }
    }

    record Conditional<S>(String from, Graph.Router<S> router, List<String> targets) implements Exit<S> {
        @Override
        public JsonNode choose(Supplier<S> state) throws Exception {
            return JsonNodeFactory.instance.stringNode(declared(this, router.next(state.get())));
        }
    }

    record Parallel<S>(
            String from, Function<S, ? extends Collection<String>> chooser, List<String> targets, String join)
            implements Exit<S> {
        @Override
        public Optional<String> meeting() {
            return Optional.of(join);
        }

        @Override
        public JsonNode choose(Supplier<S> state) {
            Collection<String> chosen = chooser.apply(state.get());
            chosen.forEach(branch -> declared(this, branch));
            ObjectNode way = Json.object().put(JOIN, join);
            targets.stream().filter(chosen::contains).forEach(way.putArray(BRANCHES)::add);
            return way;
        }
    }

    /** {@code entries} gives, for each item, what puts it into its branch's state. */
    record FanOut<S>(
            String from, Function<S, List<UnaryOperator<S>>> entries, String target, String join, int maxAtOnce)
            implements Exit<S> {
        @Override
        public List<String> targets() {
            return List.of(target);
        }

        @Override
        public Optional<String> meeting() {
            return Optional.of(join);
        }

        @Override
        public JsonNode choose(Supplier<S> state) {
            return Json.object().put(JOIN, join).put(EACH, target);
        }
    }

    private static String declared(Exit<?> exit, @Nullable String chosen) {
        if (chosen == null || !exit.targets().contains(chosen)) {
            throw new HarnessException(
                    "UNKNOWN_TARGET",
                    "The branch after \"" + exit.from() + "\" chose \"" + chosen + "\", which is not one of "
                            + exit.targets() + ".");
        }
        return chosen;
    }
}
