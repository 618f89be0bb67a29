package dev.agentharness.config;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.json.Json;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.HttpChatModel;
import dev.agentharness.llm.ModelRouter;
import dev.agentharness.llm.Route;
import dev.agentharness.llm.Routing;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The models and routes of a file. They share one router, and so their health, limits and totals. Thread-safe. */
public final class Models implements AutoCloseable {
    static final List<String> SECTIONS = List.of("models", "routes", "router");

    private final Map<String, ChatModel> models = new LinkedHashMap<>();
    private final Map<String, Route> routes = new LinkedHashMap<>();
    private final List<HttpChatModel> owned = new ArrayList<>();
    private final @Nullable ModelRouter router;
    private final boolean hasDefault;

    Models(Element root, Map<String, ChatModel> given, Map<String, String> environment) {
        try {
            Mistakes mistakes = new Mistakes();
            root.get("models")
                    .children()
                    .forEach(model -> mistakes.attempt(() -> {
                        HttpChatModel built = Endpoints.build(model, Environment.used(model, environment));
                        owned.add(built);
                        models.put(model.key(), built);
                    }));
            mistakes.throwIfAny();
            models.putAll(given);
            root.get("routes")
                    .children()
                    .forEach(route -> mistakes.attempt(() -> routes.put(route.key(), route(route))));
            mistakes.throwIfAny();
            models.forEach((name, model) -> routes.put(name, Route.of(model)));
            router = routes.isEmpty() ? null : buildRouter(root);
            hasDefault = routes.size() == 1 || root.get("router").get("default").isPresent();
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /**
     * Builds what a framework has already parsed. Text is taken as it is, with no environment variables put in.
     *
     * @param source what to call the tree in messages
     * @param tree a {@code Map} or a {@code JsonNode} with any of the keys {@code models}, {@code routes} and {@code router}
     * @throws DefinitionException listing the mistakes
     */
    public static Models of(String source, Object tree) {
        return of(source, tree, Map.of());
    }

    /** As {@link #of(String, Object)}, with models from Java for the routes to name. Each replaces the tree's of its name. */
    public static Models of(String source, Object tree, Map<String, ChatModel> given) {
        Element root = Element.root(source, Json.tree(tree), Map.of());
        root.keys().forEach(key -> root.get(key).keyAmong("key", SECTIONS));
        Format.check(root);
        return new Models(root, given, Map.of());
    }

    /** Of the routes and then the models. */
    public List<String> names() {
        return List.copyOf(routes.keySet());
    }

    /** The router with its default route and purposes; empty if there is no model. */
    public Optional<ModelRouter> router() {
        return Optional.ofNullable(router);
    }

    /** The router, set to one model or route. */
    public ModelRouter get(String name) {
        if (router == null || !routes.containsKey(name)) {
            throw new IllegalArgumentException(Spelling.unknown("model or route", name, names()));
        }
        // A router inside another would be retried twice over.
        return models.get(name) instanceof ModelRouter own ? own : router.using(name);
    }

    ModelRouter get(Element reference) {
        return get(reference.among("model or route", names()));
    }

    /** The order of keys, which tools change freely, never chooses an agent's model. */
    ModelRouter of(Element agent) {
        if (agent.get("model").isPresent()) {
            return get(agent.get("model"));
        }
        if (router == null || !hasDefault) {
            throw agent.mistake("needs a \"model\", or router.default, from among " + names());
        }
        return router;
    }

    /** Closes the connections of the models that were built here. */
    @Override
    public void close() {
        owned.forEach(HttpChatModel::close);
    }

    private Route route(Element route) {
        if (models.containsKey(route.key())) {
            throw route.mistake("a model has this name too");
        }
        return route.children().stream().map(this::place).reduce(Route::then).orElseThrow();
    }

    private Route place(Element place) {
        if (!place.value().isObject()) {
            return Route.of(place.lookUp("model", models));
        }
        Map<ChatModel, Integer> weights = new LinkedHashMap<>();
        place.children()
                .forEach(weight -> weights.put(
                        requireNonNull(models.get(weight.keyAmong("model", models.keySet()))), weight.integer()));
        return place.building(() -> Route.weighted(weights));
    }

    private ModelRouter buildRouter(Element root) {
        Element settings = root.get("router");
        ModelRouter.Builder builder = ModelRouter.builder(settings.find("default")
                .map(name -> name.lookUp("model or route", routes))
                .orElseGet(() -> routes.values().iterator().next()));
        routes.forEach(builder::route);
        settings.get("purposes")
                .children()
                .forEach(purpose -> builder.route(
                        Routing.Purpose.valueOf(purpose.key().toUpperCase(Locale.ROOT)),
                        purpose.lookUp("model or route", routes)));
        for (Element model : root.get("models").children()) {
            model.find("price").ifPresent(price -> builder.prices(Map.of(model.key(), Endpoints.price(price))));
            model.find("limits").ifPresent(limits -> builder.limits(model.key(), Endpoints.limits(limits)));
        }
        settings.find("retry").map(Element::retry).ifPresent(builder::retry);
        settings.find("maxWait").map(Element::duration).ifPresent(builder::maxWait);
        settings.find("cooldown").map(Element::duration).ifPresent(builder::cooldown);
        settings.find("hedgeAfter").map(Element::duration).ifPresent(builder::hedgeAfter);
        settings.find("cache")
                .ifPresent(cache -> builder.cache(
                        cache.get("timeToLive").duration(),
                        cache.get("maxTokens").integer()));
        return settings.building(builder::build);
    }
}
