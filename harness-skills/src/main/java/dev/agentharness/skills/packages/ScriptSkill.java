package dev.agentharness.skills.packages;

import static java.util.Objects.requireNonNullElse;

import dev.agentharness.core.Effect;
import dev.agentharness.core.error.InvalidValueException;
import dev.agentharness.core.error.RefusedException;
import dev.agentharness.core.json.Json;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillSpec;
import dev.agentharness.skills.sandbox.Sandbox;
import java.io.IOException;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** Runs a package's entry script: the arguments as JSON on its standard input, and its standard output as the result. */
final class ScriptSkill {
    /** The exit code with which a script says that it did nothing. */
    private static final int REFUSED = 64;

    private static final int ERRORS_SHOWN = 2_000;

    private ScriptSkill() {}

    static Skill<JsonNode, JsonNode> of(SkillPackage source, Sandbox sandbox) {
        Manifest manifest = source.manifest;
        Effect effect =
                requireNonNullElse(manifest.effect(), sandbox.isolates() ? Effect.READ_ONLY : Effect.AT_MOST_ONCE);
        SkillSpec spec = SkillSpec.of(source.name(), source.description(), effect)
                .withVersion(source.version().orElse("1"));
        return Skill.of(spec, manifest.parameters(), JsonNode.class, (arguments, context) -> {
            Sandbox.Outcome outcome = sandbox.run(new Sandbox.Job(
                    manifest.command(),
                    source.root(),
                    arguments.toString(),
                    Map.of("IDEMPOTENCY_KEY", context.idempotencyKey()),
                    manifest.timeout()));
            if (outcome.succeeded()) {
                return result(outcome.output());
            }
            // An isolated script cannot have done anything, however it ended.
            if (sandbox.isolates() || (outcome.end() == Sandbox.End.EXITED && outcome.exitCode() == REFUSED)) {
                throw new RefusedException("SCRIPT_FAILED", "The script " + describe(outcome));
            }
            throw new IOException("The script " + describe(outcome));
        });
    }

    private static JsonNode result(String output) {
        try {
            return Json.parse(output);
        } catch (InvalidValueException text) {
            return Json.tree(output);
        }
    }

    static String describe(Sandbox.Outcome outcome) {
        String how = switch (outcome.end()) {
            case EXITED -> "exited with code " + outcome.exitCode();
            case TIMED_OUT -> "ran out of time";
            case TOO_MUCH_OUTPUT -> "printed too much";
        };
        String errors = outcome.errors().strip();
        return how + ". " + errors.substring(Math.max(0, errors.length() - ERRORS_SHOWN));
    }
}
