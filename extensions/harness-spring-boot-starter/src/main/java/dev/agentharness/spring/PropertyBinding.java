package dev.agentharness.spring;

import dev.agentharness.core.json.Json;
import java.util.List;
import java.util.stream.IntStream;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.bind.UnboundConfigurationPropertiesException;
import org.springframework.boot.context.properties.bind.handler.NoUnboundElementsBindHandler;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.UnboundElementsSourceFilter;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.util.PropertyPlaceholderHelper;
import org.springframework.util.StringUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** From the application's properties to the tree that {@code Models} reads. */
final class PropertyBinding {
    private PropertyBinding() {}

    /** Boot's own binding would send an unset placeholder as the key, and print the value of a misspelt one. */
    static HarnessProperties bind(ConfigurableEnvironment environment) {
        Binder binder = new Binder(
                ConfigurationPropertySources.get(environment),
                new PropertySourcesPlaceholdersResolver(
                        environment.getPropertySources(), new PropertyPlaceholderHelper("${", "}", ":", '\\', false)));
        try {
            return binder.bindOrCreate(
                    "harness",
                    Bindable.of(HarnessProperties.class),
                    new NoUnboundElementsBindHandler(BindHandler.DEFAULT, new UnboundElementsSourceFilter()));
        } catch (BindException e) {
            if (e.getCause() instanceof UnboundConfigurationPropertiesException unbound) {
                throw new IllegalArgumentException("Unknown properties: "
                        + unbound.getUnboundProperties().stream()
                                .map(property -> property.getName().toString())
                                .toList());
            }
            throw e;
        }
    }

    static JsonNode modelTree(HarnessProperties properties) {
        ObjectNode tree = Json.object();
        tree.set("models", Json.tree(properties.models()));
        tree.set("router", Json.tree(properties.router()));
        ObjectNode routes = tree.putObject("routes");
        properties
                .routes()
                .forEach((name, route) -> routes.set(
                        name,
                        Json.tree(
                                route instanceof String names
                                        ? StringUtils.tokenizeToStringArray(names, ",")
                                        : route)));
        return tidy(tree);
    }

    /** Drops what was not set, and restores the lists that the binder gave as maps from 0, 1, 2 and so on. */
    private static JsonNode tidy(JsonNode node) {
        if (!node.isObject() || node.isEmpty()) {
            return node;
        }
        List<String> indexes =
                IntStream.range(0, node.size()).mapToObj(String::valueOf).toList();
        if (indexes.stream().allMatch(node::has)) {
            return JsonNodeFactory.instance
                    .arrayNode()
                    .addAll(indexes.stream().map(index -> tidy(node.get(index))).toList());
        }
        ObjectNode kept = Json.object();
        node.forEachEntry((key, value) -> {
            if (!value.isNull()) {
                kept.set(key, tidy(value));
            }
        });
        return kept;
    }
}
