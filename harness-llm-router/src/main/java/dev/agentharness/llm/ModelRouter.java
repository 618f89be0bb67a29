package dev.agentharness.llm;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.RetryPolicy;
import dev.agentharness.core.Spend;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A model that chooses among others, retries, falls back, and keeps their health and cost. Thread-safe. Share one between
 * agents, so that they share what it learns.
 */
public final class ModelRouter implements ChatModel {
    private final Route defaultRoute;
    private final Map<String, Route> named;
    private final Map<Routing.Purpose, Route> byPurpose;
    private final IdentityHashMap<ChatModel, Station> stations;
    private final RoutedCall.Policy policy;
    private final Accounts accounts;
    private final @Nullable ReplyCache cache;

    private final @Nullable String preferred;

    private ModelRouter(ModelRouter shared, String preferred) {
        defaultRoute = shared.defaultRoute;
        named = shared.named;
        byPurpose = shared.byPurpose;
        stations = shared.stations;
        policy = shared.policy;
        accounts = shared.accounts;
        cache = shared.cache;
        this.preferred = preferred;
    }

    private ModelRouter(Builder settings) {
        stations = new IdentityHashMap<>();
        accounts = new Accounts();
        preferred = null;
        defaultRoute = settings.defaultRoute;
        named = Map.copyOf(settings.named);
        byPurpose = Map.copyOf(settings.byPurpose);
        policy = new RoutedCall.Policy(settings.retry, settings.maxWait, settings.hedgeAfter);
        cache = settings.cacheFor == null ? null : new ReplyCache(settings.cacheFor, settings.cacheTokens);
        Stream.of(List.of(defaultRoute), named.values(), byPurpose.values())
                .flatMap(Collection::stream)
                .flatMap(route -> route.draw().stream())
                .forEach(model -> stations.computeIfAbsent(
                        model,
                        key -> new Station(
                                model,
                                settings.limits.getOrDefault(model.name(), EndpointLimits.NONE),
                                settings.cooldown,
                                settings.prices.get(model.name()),
                                accounts)));
        for (String name : settings.limits.keySet()) {
            if (modelsNamed(name).isEmpty()) {
                throw new IllegalArgumentException(
                        "There are limits for \"" + name + "\", but no route has a model of that name. " + choices());
            }
        }
    }

    /** Falls back from each model to the next. */
    public static ModelRouter of(ChatModel first, ChatModel... fallbacks) {
        return builder(Route.of(first, fallbacks)).build();
    }

    public static Builder builder(Route defaultRoute) {
        return new Builder(defaultRoute);
    }

    /** This router, with the same health, limits and totals, set to a route or model for every call that names none. */
    public ModelRouter using(String name) {
        if (!named.containsKey(name) && modelsNamed(name).isEmpty()) {
            throw new IllegalArgumentException(noSuch(name));
        }
        return new ModelRouter(this, name);
    }

    @Override
    public ChatReply chat(ChatRequest given, CallContext context) {
        ChatRequest request = preferred == null || given.routing().route() != null
                ? given
                : given.withRouting(given.routing().withRoute(preferred));
        List<Station> chain = new ArrayList<>();
        resolve(request.routing()).forEach(model -> chain.add(requireNonNull(stations.get(model))));
        Supplier<ChatReply> call = () -> new RoutedCall(policy, chain, request, context).run();
        return cache == null ? call.get() : cache.get(request, context, call);
    }

    private List<ChatModel> resolve(Routing routing) {
        String name = routing.model() != null ? routing.model() : routing.route();
        if (name == null) {
            return byPurpose.getOrDefault(routing.purpose(), defaultRoute).draw();
        }
        List<ChatModel> models = named.containsKey(name) ? named.get(name).draw() : modelsNamed(name);
        if (models.isEmpty()) {
            throw ModelException.ofRequest(ModelException.Kind.FATAL, noSuch(name));
        }
        return models;
    }

    private List<ChatModel> modelsNamed(String name) {
        return stations.keySet().stream()
                .filter(model -> model.name().equals(name))
                .toList();
    }

    private String noSuch(String name) {
        return "The router has no route or model named \"" + name + "\". " + choices();
    }

    private String choices() {
        return "It has "
                + Stream.concat(
                                named.keySet().stream(),
                                stations.keySet().stream().map(ChatModel::name))
                        .sorted()
                        .distinct()
                        .toList()
                + ".";
    }

    /** Every model of every route, by name. */
    public List<EndpointHealth> health() {
        return stations.values().stream()
                .map(Station::health)
                .sorted(Comparator.comparing(EndpointHealth::model))
                .toList();
    }

    /** What this router has spent since it was built. A run's own total is in its result, and is stored. */
    public Map<String, Spend> spendByModel() {
        return Map.copyOf(accounts.byModel);
    }

    public Map<String, Spend> spendByTenant() {
        return Map.copyOf(accounts.byTenant);
    }

    @Override
    public String name() {
        return "router";
    }

    /** Routes and policies. Models are named by {@link ChatModel#name()}. */
    public static final class Builder {
        private final Route defaultRoute;
        private final Map<String, Route> named = new HashMap<>();
        private final Map<Routing.Purpose, Route> byPurpose = new EnumMap<>(Routing.Purpose.class);
        private final Map<String, Price> prices = new HashMap<>();
        private final Map<String, EndpointLimits> limits = new HashMap<>();
        private RetryPolicy retry = RetryPolicy.of(3, Duration.ofMillis(500));
        private Duration maxWait = Duration.ofMinutes(1);
        private Duration cooldown = Duration.ofSeconds(30);
        private @Nullable Duration hedgeAfter;
        private @Nullable Duration cacheFor;
        private long cacheTokens;

        private Builder(Route defaultRoute) {
            this.defaultRoute = defaultRoute;
        }

        /** A route that a call or an agent may ask for by name. */
        public Builder route(String name, Route route) {
            named.put(name, route);
            return this;
        }

        public Builder route(Routing.Purpose purpose, Route route) {
            byPurpose.put(purpose, route);
            return this;
        }

        /** A model with no price has an unknown cost, and is refused in a run with a cost bound. */
        public Builder prices(Map<String, Price> byModelName) {
            prices.putAll(byModelName);
            return this;
        }

        public Builder limits(String modelName, EndpointLimits value) {
            limits.put(modelName, value);
            return this;
        }

        /** For each model, before the next is tried. By default three attempts, up to 0.5 and 1 second apart. */
        public Builder retry(RetryPolicy value) {
            retry = value;
            return this;
        }

        /** The longest single wait for Retry-After or for a limit, when no other model is left. By default one minute. */
        public Builder maxWait(Duration value) {
            maxWait = value;
            return this;
        }

        /** How long an open circuit breaker keeps traffic away before a probe. By default 30 seconds. */
        public Builder cooldown(Duration value) {
            cooldown = value;
            return this;
        }

        /** Races the next model when the first token is this late. Off by default, since both calls are paid for. */
        public Builder hedgeAfter(Duration value) {
            hedgeAfter = value;
            return this;
        }

        /** Answers a tenant's repeated request from memory. Off by default. The size counts prompts and replies. */
        public Builder cache(Duration timeToLive, long maxTokens) {
            cacheFor = timeToLive;
            cacheTokens = maxTokens;
            return this;
        }

        public ModelRouter build() {
            return new ModelRouter(this);
        }
    }
}
