package dev.agentharness.loop;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.agentharness.core.Effect;
import dev.agentharness.llm.ToolSpec;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillSpec;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.NotBlank;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The two skills that context upkeep gives a model. */
final class BuiltInSkills {
    static final String READ_RESULT = "read_result";
    static final String SEARCH = "search_skills";
    private static final int MOST_FOUND = 8;

    record PageOf(@NotBlank String id, @Min(1) int page) {}

    record Search(
            @NotBlank @JsonPropertyDescription("Words for what you need to do")
            String query) {}

    record Found(String name, String description) {}

    private BuiltInSkills() {}

    static Skill<PageOf, String> readResult(Transcript transcript) {
        return Skill.of(
                SkillSpec.of(READ_RESULT, "Reads a page of a long or trimmed result", Effect.READ_ONLY),
                PageOf.class,
                String.class,
                (wanted, context) -> transcript.page(wanted.id(), wanted.page()));
    }

    static Skill<Search, Found[]> search(List<ToolSpec> tools) {
        return Skill.of(
                SkillSpec.of(
                        SEARCH,
                        "Searches " + tools.size() + " more skills. You can call those that it finds",
                        Effect.READ_ONLY),
                Search.class,
                Found[].class,
                (search, context) -> find(tools, search.query()));
    }

    /** A word counts for more the fewer skills have it. */
    private static Found[] find(List<ToolSpec> tools, String query) {
        Map<ToolSpec, Double> scores = new LinkedHashMap<>();
        for (String word : query.toLowerCase(Locale.ROOT).split("[^\\p{L}\\p{N}]+", -1)) {
            List<ToolSpec> having = tools.stream()
                    .filter(tool -> !word.isEmpty()
                            && (tool.name() + " " + tool.description())
                                    .toLowerCase(Locale.ROOT)
                                    .contains(word))
                    .toList();
            having.forEach(tool -> scores.merge(tool, 1.0 / having.size(), Double::sum));
        }
        return scores.entrySet().stream()
                .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
                .limit(MOST_FOUND)
                .map(best -> new Found(best.getKey().name(), best.getKey().description()))
                .toArray(Found[]::new);
    }
}
