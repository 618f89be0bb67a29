package dev.agentharness.config;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.RetryPolicy;
import dev.agentharness.core.json.JsonSchema;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;

/** A value in a definition, and where it stands. It may be absent, and then reads as empty. */
final class Element {
    /** {@code written} is the tree before environment variables were put in, which is all that a message may quote. */
    record Origin(String name, JsonNode written, Map<JsonPointer, Integer> lines) {}

    private final Origin origin;
    private final @Nullable Element parent;
    private final String key;
    private final JsonPointer pointer;
    private final JsonNode value;

    private Element(Origin origin, @Nullable Element parent, String key, JsonNode value) {
        this.origin = origin;
        this.parent = parent;
        this.key = key;
        this.pointer = parent == null ? JsonPointer.empty() : parent.pointer.appendProperty(key);
        this.value = value;
    }

    static Element root(String name, JsonNode tree, Map<JsonPointer, Integer> lines) {
        return new Element(new Origin(name, tree, lines), null, "", tree);
    }

    Element withValue(JsonNode other) {
        return new Element(origin, parent, key, other);
    }

    String key() {
        return key;
    }

    JsonNode value() {
        return value;
    }

    String written() {
        return origin.written().at(pointer).asString("");
    }

    boolean isPresent() {
        return !value.isMissingNode();
    }

    Element get(String name) {
        return new Element(origin, this, name, value.path(name));
    }

    Optional<Element> find(String name) {
        return Optional.of(get(name)).filter(Element::isPresent);
    }

    Element required(String name) {
        return find(name).orElseThrow(() -> mistake("\"" + name + "\" is missing"));
    }

    /** A list's items or an object's values, in the order written. */
    List<Element> children() {
        return value.isArray()
                ? IntStream.range(0, value.size())
                        .mapToObj(i -> new Element(origin, this, String.valueOf(i), value.get(i)))
                        .toList()
                : keys().stream().map(this::get).toList();
    }

    List<String> keys() {
        return List.copyOf(value.propertyNames());
    }

    /** Whichever of these keys is given; two are a mistake. */
    Optional<Element> oneOf(String... names) {
        List<Element> given =
                Stream.of(names).flatMap(name -> find(name).stream()).toList();
        if (given.size() > 1) {
            throw given.get(1).mistake("cannot stand beside \"" + given.get(0).key + "\"");
        }
        return given.stream().findFirst();
    }

    /** For keys that would otherwise be ignored. */
    void refuse(String why, String... names) {
        for (String name : names) {
            if (value.has(name)) {
                throw get(name).mistake(why);
            }
        }
    }

    String text() {
        return value.asString("");
    }

    BigDecimal decimal() {
        return new BigDecimal(text());
    }

    double number() {
        return decimal().doubleValue();
    }

    int integer() {
        return decimal().intValueExact();
    }

    boolean flag() {
        return Boolean.parseBoolean(text());
    }

    Duration duration() {
        long amount = Long.parseLong(text().replaceAll("\\D", ""));
        return switch (text().replaceAll("[^a-z]", "")) {
            case "ms" -> Duration.ofMillis(amount);
            case "s" -> Duration.ofSeconds(amount);
            case "m" -> Duration.ofMinutes(amount);
            case "h" -> Duration.ofHours(amount);
            default -> Duration.ofDays(amount);
        };
    }

    RetryPolicy retry() {
        return RetryPolicy.of(
                get("attempts").integer(), find("delay").map(Element::duration).orElse(Duration.ofSeconds(1)));
    }

    <E extends Enum<E>> E constant(Class<E> type) {
        return Enum.valueOf(type, text().toUpperCase(Locale.ROOT));
    }

    JsonSchema schema() {
        return Schemas.checked(this);
    }

    /** The name that this gives, which must be one of {@code valid}. */
    String among(String kind, Collection<String> valid) {
        if (!valid.contains(text())) {
            throw mistake(Spelling.unknown(kind, written(), valid));
        }
        return text();
    }

    <T> T lookUp(String kind, Map<String, T> known) {
        return requireNonNull(known.get(among(kind, known.keySet())));
    }

    String keyAmong(String kind, Collection<String> valid) {
        if (!valid.contains(key)) {
            throw mistake(Spelling.unknown(kind, key, valid));
        }
        return key;
    }

    /** Runs a Java builder, and reports what it refuses as a mistake here. */
    <T> T building(Supplier<T> builder) {
        try {
            return builder.get();
        } catch (IllegalArgumentException | IllegalStateException e) {
            throw mistake(String.valueOf(e.getMessage()));
        }
    }

    DefinitionException mistake(String problem) {
        return new DefinitionException(origin.name() + line() + ": " + (parent == null ? "" : path() + ": ") + problem);
    }

    String path() {
        return parent == null || parent.parent == null ? key : parent.path() + "." + key;
    }

    private String line() {
        Integer line = origin.lines().get(pointer);
        return line != null ? ":" + line : parent == null ? "" : parent.line();
    }
}
