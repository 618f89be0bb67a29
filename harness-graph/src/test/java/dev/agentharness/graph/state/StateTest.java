package dev.agentharness.graph.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonPatch;
import dev.agentharness.core.json.JsonType;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class StateTest {
    record Note(String text, List<String> tags) {}

    public static final class Box {
        public int size;
        public List<String> items;

        public boolean isEmpty() {
            return size == 0;
        }
    }

    record Desk(
            String title,
            List<String> log,
            List<Note> notes,
            List<Box> boxes,
            Map<String, Object> facts,
            Set<String> seen,
            Box box,
            int[] scores,
            BigDecimal total) {}

    record Renamed(
            @JsonProperty("the_log") List<String> log,
            @JsonIgnore String secret) {}

    private static final JsonType<Desk> DESK = JsonType.of(Desk.class).asState();

    private static Desk emptyDesk() {
        return new Desk("t", null, null, null, null, null, new Box(), new int[2], null);
    }

    private static <S> State<S> after(State<S> state, S next) {
        JsonNode patch = state.diff(next);
        return patch == null ? state : state.apply(Json.parse(patch.toString()));
    }

    @Property(seed = "3", tries = 200)
    void changesInPlaceAreKeptAndTheirPatchesAddUp(@ForAll long seed) {
        Random random = new Random(seed);
        State<Desk> state = State.factory(DESK).apply(emptyDesk());
        JsonNode folded = DESK.toTree(emptyDesk());
        for (int i = 0; i < 20; i++) {
            String before = DESK.toTree(state.value()).toString();
            Desk next = change(state.value(), random);
            JsonNode patch = state.diff(next);

            assertThat(DESK.toTree(state.value())).hasToString(before);
            state = after(state, next);
            folded = patch == null ? folded : JsonPatch.apply(folded, patch.deepCopy());
            assertThat(DESK.toTree(state.value())).hasToString(DESK.toTree(next).toString());
        }
        assertThat(DESK.toTree(DESK.fromTree(folded)))
                .hasToString(DESK.toTree(state.value()).toString());
    }

    private static Desk change(Desk desk, Random random) {
        String word = "w" + random.nextInt(4);
        switch (random.nextInt(11)) {
            case 0 -> desk.log().add(word);
            case 1 -> desk.log().remove(word);
            case 2 -> desk.notes().add(new Note(word, new ArrayList<>(List.of(word))));
            case 3 -> desk.boxes().add(DESK.fromTree(DESK.toTree(emptyDesk())).box());
            case 4 -> desk.boxes().forEach(box -> box.size++);
            case 5 -> desk.facts().put(word, List.of(random.nextInt(3), 0.5));
            case 6 -> desk.facts().remove(word);
            case 7 -> desk.seen().add(word);
            case 8 -> desk.box().items.add(word);
            case 9 -> desk.scores()[random.nextInt(2)]++;
            default -> {
                return new Desk(
                        word,
                        desk.log(),
                        desk.notes(),
                        desk.boxes(),
                        desk.facts(),
                        desk.seen(),
                        desk.box(),
                        desk.scores(),
                        BigDecimal.ONE.setScale(random.nextInt(3)));
            }
        }
        return desk;
    }

    @Test
    void aChangeInsideASharedItemFailsLoudly() {
        State<Desk> state = State.factory(DESK).apply(emptyDesk());
        Desk next = state.value();
        next.notes().add(new Note("n", new ArrayList<>()));
        Desk later = after(state, next).value();

        assertThatThrownBy(() -> later.notes().get(0).tags().add("lost?"))
                .isInstanceOf(UnsupportedOperationException.class);
    }

    @Test
    void aBeanStoresWhatWasAppendedAndNoDerivedGetter() {
        Box first = new Box();
        first.items = List.of("old");
        State<Box> state = State.factory(JsonType.of(Box.class).asState()).apply(first);
        Box box = state.value();
        box.items.add("a");
        box.size++;

        assertThat(state.diff(box)).hasToString("{\"fields\":{\"items\":{\"add\":[\"a\"]},\"size\":{\"set\":1}}}");
    }

    @Test
    void jacksonAnnotationsAreHonoured() {
        State<Renamed> state =
                State.factory(JsonType.of(Renamed.class).asState()).apply(new Renamed(List.of(), null));

        assertThat(state.diff(new Renamed(List.of("a"), "hunter2")))
                .hasToString("{\"fields\":{\"the_log\":{\"add\":[\"a\"]}}}");
    }
}
