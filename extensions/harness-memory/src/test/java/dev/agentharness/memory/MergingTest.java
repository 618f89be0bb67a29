package dev.agentharness.memory;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class MergingTest {
    @Property(tries = 200, seed = "8")
    void anotherNumberOrEntityIsAnotherTopic(
            @ForAll String words, @ForAll @IntRange(min = 0, max = 1_000_000) int number) {
        String topic = Merging.topic(Lesson.of("x", "Invoice " + number + " " + words, "Ann", "Bob"));

        assertThat(Merging.topic(Lesson.of("y", "Bill " + number + " " + words, " bob", "ANN")))
                .isEqualTo(topic);
        assertThat(Merging.topic(Lesson.of("x", "Invoice " + (number + 1) + " " + words, "Ann", "Bob")))
                .isNotEqualTo(topic);
        assertThat(Merging.topic(Lesson.of("x", "Invoice " + number + " " + words, "Ann")))
                .isNotEqualTo(topic);
    }
}
