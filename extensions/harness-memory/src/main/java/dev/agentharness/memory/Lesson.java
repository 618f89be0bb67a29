package dev.agentharness.memory;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.Size;
import java.util.Arrays;
import java.util.List;

/** What long-term memory holds of a piece of work. */
public record Lesson(
        @NotBlank @Size(max = 200) @JsonPropertyDescription("The kind of task, in a few words")
        String taskType,

        @NotNull @Size(max = 20) @JsonPropertyDescription("The people, things and places that the conclusion is about")
        List<@NotBlank @Size(max = 100) String> entities,

        @NotBlank @Size(max = 2_000) @JsonPropertyDescription("What was found, in a sentence or two that stand alone")
        String conclusion) {
    public Lesson {
        // A copy that keeps nulls, so that validation can name them.
        entities = entities == null ? List.of() : entities.stream().toList();
    }

    public static Lesson of(String taskType, String conclusion, String... entities) {
        return new Lesson(taskType, Arrays.asList(entities), conclusion);
    }

    /** What is searched. */
    String text() {
        return taskType + (entities.isEmpty() ? "" : " (" + String.join(", ", entities) + ")") + ": " + conclusion;
    }
}
