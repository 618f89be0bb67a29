package dev.agentharness.core;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonType;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import tools.jackson.core.type.TypeReference;

class ArgumentsTest {
    sealed interface Act {}

    record Refund(int amount) implements Act {}

    record Charge(int amount) implements Act {}

    record Before(String user, String dropped, Set<String> roles) {}

    record After(String user, Set<String> roles, int added, List<String> notes) {}

    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Sparse(String to, String cap) {}

    private static boolean matches(Object then, Object now) {
        return Arguments.of(now, Limits.defaults())
                .match(Arguments.of(then, Limits.defaults()).json());
    }

    private static Set<String> set(String... items) {
        return new LinkedHashSet<>(List.of(items));
    }

    @Test
    void setOrderAndAddedOrRemovedFieldsDoNotCountAtAnyDepth() {
        assertThat(matches(
                        Map.of("k", List.of(new Before("ann", "x", set("a", "b")))),
                        Map.of("k", List.of(new After("ann", set("b", "a"), 0, List.of())))))
                .isTrue();
    }

    @Test
    void anyOtherDifferenceCounts() {
        assertThat(matches(new Refund(1), new Charge(1))).isFalse();
        assertThat(matches(Map.of("do", List.of(new Refund(1))), Map.of("do", List.of(new Charge(1)))))
                .isFalse();
        assertThat(matches(List.of("a", "b"), List.of("b", "a"))).isFalse();
        assertThat(matches(set("a", "b"), set("a", "c"))).isFalse();
        assertThat(matches(Map.of("a", 1, "b", 2), Map.of("a", 1))).isFalse();
        assertThat(matches(new Sparse("ann", "100"), new Sparse("ann", null))).isFalse();
        assertThat(matches(new Before("ann", "x", set()), new After("ann", set(), 5, List.of())))
                .isFalse();
    }

    @Test
    void sealedValuesFitTheSchemaOfWhateverTypeWasAskedFor() {
        assertThat(Json.conforming(
                        List.of(new Refund(1)),
                        JsonType.of(new TypeReference<List<Act>>() {}).schema()))
                .hasToString("[{\"type\":\"Refund\",\"amount\":1}]");
        assertThat(Json.conforming(new Refund(1), JsonType.of(Refund.class).schema()))
                .hasToString("{\"amount\":1}");
    }
}
