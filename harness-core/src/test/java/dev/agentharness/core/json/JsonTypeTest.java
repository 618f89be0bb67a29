package dev.agentharness.core.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.agentharness.core.error.InvalidValueException;
import jakarta.validation.constraints.DecimalMin;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.NotBlank;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

class JsonTypeTest {
    enum Priority {
        LOW,
        HIGH;

        @Override
        public String toString() {
            return "priority " + name();
        }
    }

    record Line(@NotBlank String sku, @Min(1) int count) {}

    record Order(
            @NotBlank @JsonPropertyDescription("Who buys") @JsonProperty("customer_id")
            String customer,

            int boxes,
            Priority priority,
            List<Line> lines,
            Optional<LocalDate> due,
            Map<String, Integer> extras,
            @DecimalMin("0.5") BigDecimal weight) {}

    sealed interface Shape {
        record Circle(double radius) implements Shape {}

        record Label(String type) implements Shape {}
    }

    record Drawing(List<Shape> shapes) {}

    record Tree(String name, List<Tree> children) {}

    record Nothing() {}

    static final class Opaque {
        @SuppressWarnings("unused")
        private final int secret = 7;
    }

    @JsonTypeInfo(use = JsonTypeInfo.Id.CLASS)
    interface ByClass {}

    private static final JsonType<Order> ORDER = JsonType.of(Order.class);

    @Test
    void theSchemaHasNamesDescriptionsConstraintsAndRequiredFields() {
        JsonNode schema = ORDER.schema().tree();

        assertThat(schema.get("properties").propertyNames())
                .containsExactly("customer_id", "boxes", "priority", "lines", "due", "extras", "weight");
        assertThat(schema.get("required").valueStream().map(JsonNode::asString))
                .containsExactlyInAnyOrder("customer_id", "boxes");
        assertThat(schema.at("/properties/customer_id/description").asString()).isEqualTo("Who buys");
        assertThat(schema.at("/properties/priority/enum").toString()).isEqualTo("[\"LOW\",\"HIGH\"]");
        assertThat(schema.at("/properties/lines/items/properties/count/minimum").asInt())
                .isEqualTo(1);
        assertThat(schema.at("/properties/extras/additionalProperties/type").asString())
                .isEqualTo("integer");
        assertThat(schema.at("/properties/due").toString()).contains("\"date\"");
    }

    @ParameterizedTest
    @ValueSource(strings = {"3", "\"3\"", "3.0", "\"3.0\""})
    void harmlessSlipsAreAccepted(String three) {
        Order order = ORDER.parse(
                "{\"customer_id\":\"c\",\"priority\":\"HIGH\",\"due\":\"2027-01-02\",\"lines\":null,\"boxes\":" + three
                        + "}");

        assertThat(order.boxes()).isEqualTo(3);
        assertThat(order.due()).contains(LocalDate.of(2027, 1, 2));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                ",\"boxes\":3.7",
                "",
                ",\"boxes\":null",
                ",\"boxes\":\"\"",
                ",\"boxes\":true",
                ",\"boxes\":1e999999999",
                ",\"boxes\":99999999999",
                ",\"boxes\":1,\"boxes\":2"
            })
    void whatWouldLoseOrInventANumberIsRefused(String boxes) {
        assertThatThrownBy(() -> ORDER.parse("{\"customer_id\":\"c\"" + boxes + "}"))
                .isInstanceOf(InvalidValueException.class)
                .hasMessageContaining("boxes");
    }

    @Test
    void oneRefusalNamesEveryWrongField() {
        assertThatThrownBy(() -> ORDER.parse(
                        "{\"boxes\":3.7,\"priority\":\"URGENT\",\"lines\":[{\"sku\":\"a\",\"count\":0}],\"colour\":1}"))
                .hasMessageContainingAll("customer_id:", "boxes:", "priority:", "lines[0].count:", "colour:");
    }

    @Test
    void nestedConstraintsHoldWithoutValid() {
        assertThatThrownBy(() -> ORDER.parse(
                        "{\"customer_id\":\" \",\"boxes\":1,\"weight\":0.1,\"lines\":[{\"sku\":\" \",\"count\":1}]}"))
                .hasMessage(
                        "customer_id: must not be blank; lines[0].sku: must not be blank; weight: must be greater than or equal to 0.5");
    }

    @Test
    void sealedTypesAreTaggedByNameAndMatchTheirSchema() {
        JsonType<Drawing> type = JsonType.of(Drawing.class);
        Drawing drawing = new Drawing(List.of(new Shape.Circle(1.5), new Shape.Label("bold")));
        JsonNode json = type.toTree(drawing);

        assertThat(json.toString()).doesNotContain("dev.agentharness");
        assertThat(type.schema().conform(json)).isEqualTo(json);
        assertThat(type.parse(json.toString())).isEqualTo(drawing);
    }

    @Test
    void aRecursiveTypeCanBeWrapped() {
        JsonSchema wrapped =
                JsonSchema.objectOf(Map.of("value", JsonType.of(Tree.class).schema()), List.of());

        assertThatThrownBy(() -> wrapped.conform(Json.parse("{\"value\":{\"children\":[{\"name\":[]}]}}")))
                .hasMessageContaining("value.children[0].name");
    }

    @Test
    void typesThatWouldLoseDataOrNameAClassAreRefused() {
        assertThat(JsonType.of(Nothing.class).encode(new Nothing()))
                .asString(UTF_8)
                .isEqualTo("{}");
        assertThatThrownBy(() -> JsonType.of(Opaque.class).encode(new Opaque())).hasMessageContaining("Opaque");
        assertThatThrownBy(() -> JsonType.of(ByClass.class).decode("{\"@class\":\"x\"}".getBytes(UTF_8)))
                .hasMessageContaining("class name");
    }

    @Property(seed = "1", tries = 500)
    void anyTextSurvivesEncoding(@ForAll("texts") String text) {
        JsonType<String> type = JsonType.of(String.class);

        assertThat(type.decode(type.encode(text))).isEqualTo(text);
    }

    @Provide
    Arbitrary<String> texts() {
        return Arbitraries.of("a", "\"", "\\", "\0", "\n", "é", "\uD83D", "\uDE00", "\uD83D\uDE00", "x".repeat(999))
                .list()
                .ofMaxSize(12)
                .map(parts -> String.join("", parts));
    }

    @Property(seed = "2", tries = 1000)
    void aPatchTurnsOneValueIntoTheOther(@ForAll long seed) {
        Random random = new Random(seed);
        JsonNode before = tree(random, 3);
        JsonNode after = tree(random, 3);
        JsonNode patch = JsonPatch.diff(before, after, true);

        assertThat((patch == null ? before : JsonPatch.apply(before.deepCopy(), Json.parse(patch.toString())))
                        .toString())
                .isEqualTo(after.toString());
    }

    private static JsonNode tree(Random random, int depth) {
        int kind = random.nextInt(depth == 0 ? 1 : 4);
        if (kind == 0) {
            return Json.parse(List.of("null", "1", "1.0", "1.00", "\"1\"").get(random.nextInt(5)));
        }
        ObjectNode object = Json.object();
        random.ints(random.nextInt(4), 0, 3)
                .boxed()
                .toList()
                .forEach(key -> object.set(List.of("set", "add", "k").get(key), tree(random, depth - 1)));
        return kind == 1 ? JsonNodeFactory.instance.arrayNode().addAll(object.values()) : object;
    }
}
