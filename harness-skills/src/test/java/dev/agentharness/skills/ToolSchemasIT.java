package dev.agentharness.skills;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.Reason;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonSchema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Real tool declarations, with right and wrong calls. */
@Tag("corpus")
class ToolSchemasIT {
    @Test
    void everyValidCallReachesItsHandlerAndEveryInvalidOneIsRefusedByField() throws IOException {
        int valid = 0;
        int invalid = 0;
        try (HarnessRuntime runtime = HarnessRuntime.inMemory()) {
            for (String line : Files.readAllLines(Path.of(System.getProperty("corpus"), "tool-schemas/tools.jsonl"))) {
                JsonNode tool = Json.parse(line);
                String name = tool.get("name").asString();
                SkillRegistry registry = SkillRegistry.of(List.of(Skill.of(
                        SkillSpec.of(name, tool.get("description").asString(), Effect.READ_ONLY),
                        JsonSchema.of(tool.get("parameters")),
                        JsonNode.class,
                        (in, context) -> in)));
                Flow<JsonNode, JsonNode> flow = Flow.of(
                        "f",
                        JsonNode.class,
                        JsonNode.class,
                        (in, run) -> SkillCaller.call(run, "c", registry, name, in.toString())
                                .orThrow());
                for (JsonNode arguments : tool.get("valid")) {
                    assertThat(runtime.run(flow, arguments).output()).as(name).isEqualTo(arguments);
                    valid++;
                }
                for (JsonNode wrong : tool.get("invalid")) {
                    String field = wrong.get("why")
                            .asString()
                            .replaceAll("(/\\d+)*$", "")
                            .replaceAll(".*/", "");
                    Reason refusal = runtime.run(flow, wrong.get("args")).reason();
                    assertThat(refusal.code()).as("%s %s", name, wrong).isEqualTo(SkillResult.INVALID_ARGUMENTS);
                    assertThat(refusal.message()).as("%s %s", name, wrong).contains(field);
                    invalid++;
                }
            }
        }
        assertThat(List.of(valid, invalid)).containsExactly(593, 892);
    }
}
