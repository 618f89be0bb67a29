package dev.agentharness.config;

import dev.agentharness.core.Effect;
import dev.agentharness.core.error.RefusedException;
import dev.agentharness.loop.Guard;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillSpec;
import jakarta.validation.constraints.NotBlank;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;

/** What the tests' files refer to. */
final class Samples {
    record Text(@NotBlank String text) {}

    static final Skill<Text, Text> SHOUT = Skill.of(
            SkillSpec.of("shout", "Says it loudly", Effect.READ_ONLY), Text.class, Text.class, (in, context) -> {
                if (in.text().equals("hush")) {
                    throw new RefusedException("too quiet");
                }
                return new Text(in.text().toUpperCase(Locale.ROOT) + "!");
            });

    private Samples() {}

    static Definitions.Loader loader() {
        return Definitions.loader()
                .skills(SHOUT)
                .guard("polite", (text, step) -> Guard.pass())
                .environment(Map.of("URL", "http://127.0.0.1:1/v1"));
    }

    static Path resource(String name) {
        return Path.of("src/test/resources", name);
    }

    static Path write(Path folder, String text) throws IOException {
        return Files.writeString(folder.resolve("desk.yaml"), text);
    }
}
