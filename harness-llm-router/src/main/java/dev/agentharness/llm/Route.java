package dev.agentharness.llm;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/** An ordered chain of models. Equals share a place in it, and its traffic, by weight. Immutable. */
public final class Route {
    private record Weighted(ChatModel model, double weight) {}

    private final List<List<Weighted>> places;

    private Route(List<List<Weighted>> places) {
        this.places = places;
    }

    /** Each model is the fallback of the one before. */
    public static Route of(ChatModel first, ChatModel... fallbacks) {
        return new Route(Stream.concat(Stream.of(first), Stream.of(fallbacks))
                .map(model -> List.of(new Weighted(requireNonNull(model, "model"), 1)))
                .toList());
    }

    /** Equals: each comes first in proportion to its weight, and the others are its fallbacks. */
    public static Route weighted(Map<? extends ChatModel, Integer> weights) {
        if (weights.isEmpty() || weights.values().stream().anyMatch(weight -> weight < 1)) {
            throw new IllegalArgumentException("A weighted route needs at least one model, and weights of 1 or more.");
        }
        return new Route(List.of(weights.entrySet().stream()
                .map(each -> new Weighted(each.getKey(), each.getValue()))
                .toList()));
    }

    public Route then(ChatModel fallback) {
        return then(of(fallback));
    }

    public Route then(Route fallbacks) {
        return new Route(
                Stream.concat(places.stream(), fallbacks.places.stream()).toList());
    }

    /** The models in the order for one call. */
    List<ChatModel> draw() {
        List<ChatModel> order = new ArrayList<>();
        for (List<Weighted> place : places) {
            if (place.size() == 1) {
                order.add(place.get(0).model());
                continue;
            }
            // Each draws an exponential waiting time with its weight as the rate, and they line up by that.
            place.stream()
                    .map(each -> new Weighted(
                            each.model(),
                            -Math.log(1 - ThreadLocalRandom.current().nextDouble()) / each.weight()))
                    .sorted(Comparator.comparingDouble(Weighted::weight))
                    .forEach(drawn -> order.add(drawn.model()));
        }
        return order;
    }
}
