package dev.agentharness.loop;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.agentharness.core.json.Json;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.Pattern;
import jakarta.validation.constraints.Size;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** What a planner intends. Its references, such as {@code ${t1.total}}, say which tasks wait for which. */
public record Plan(
        @NotNull @Size(max = 50) List<@NotNull Task> tasks,

        @JsonPropertyDescription("The id of a task whose output is the whole answer as it stands; else leave out")
        @Nullable
        String answerFrom) {

    /** One piece of work. */
    public record Task(
            @NotNull @Pattern(regexp = "^[A-Za-z0-9_-]{1,40}$")
            String id,

            @NotBlank String description,

            @JsonPropertyDescription("The skill to call; leave out for thinking or writing") @Nullable
            String skill,

            @JsonPropertyDescription("The skill's arguments; leave out if they must be worked out from earlier outputs")
            @Nullable
            ObjectNode inputs,

            @JsonPropertyDescription("How to tell that the output is good") @Nullable
            String successCriteria,

            @JsonPropertyDescription("A skill that takes the same arguments, for when the first will not do") @Nullable
            String fallbackSkill) {

        public static Task of(String id, String description, @Nullable String skill, @Nullable String inputs) {
            return new Task(
                    id, description, skill, inputs == null ? null : (ObjectNode) Json.parse(inputs), null, null);
        }
    }

    public static Plan of(Task... tasks) {
        return new Plan(List.of(tasks), null);
    }
}
