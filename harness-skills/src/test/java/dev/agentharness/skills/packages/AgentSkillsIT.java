package dev.agentharness.skills.packages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.agentharness.core.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Real SKILL.md files, as published and as other editors would save them. */
@Tag("corpus")
class AgentSkillsIT {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"", "bom", "crlf", "bom crlf"})
    void allLoadWithTheExpectedValues(String form) throws IOException {
        Path corpus = Path.of(System.getProperty("corpus"), "agent-skills");
        JsonNode expected = Json.parse(Files.readString(corpus.resolve("expected.json")));
        for (JsonNode skill : expected) {
            String text = Files.readString(corpus.resolve(skill.get("file").asString()));
            Path copy = folder.resolve(skill.get("file").asString());
            Files.createDirectories(copy.getParent());
            Files.writeString(
                    copy,
                    (form.contains("bom") ? "\uFEFF" : "")
                            + (form.contains("crlf") ? text.replaceAll("\r?\n", "\r\n") : text));
        }

        SkillPackages loaded = SkillPackages.load(folder);

        assertThat(loaded.problems()).isEmpty();
        assertThat(loaded.packages())
                .hasSize(12)
                .extracting(
                        SkillPackage::name,
                        SkillPackage::description,
                        each -> List.copyOf(each.frontMatter()
                                .without(List.of("name", "description"))
                                .propertyNames()))
                .containsExactlyInAnyOrderElementsOf(expected.valueStream()
                        .map(skill -> tuple(
                                skill.get("name").asString(),
                                skill.get("description").asString().strip(),
                                skill.get("otherKeys")
                                        .valueStream()
                                        .map(JsonNode::asString)
                                        .toList()))
                        .toList());
    }
}
