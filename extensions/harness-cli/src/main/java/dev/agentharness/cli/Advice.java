package dev.agentharness.cli;

import dev.agentharness.core.PendingRequest;
import dev.agentharness.core.Reason;
import dev.agentharness.core.RunInfo;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.json.Sensitive;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Tells a person what a run waits for, and the command that lets it go on. */
record Advice(Path database, @Nullable Path file, SkillFolder skills) {
    /** The library's own words for a wait name Java methods, which are no help here. */
    static String status(RunResult<?> result) {
        boolean needsReply = EnumSet.of(Reason.Kind.ANSWER, Reason.Kind.UNKNOWN_OUTCOME)
                .contains(result.reason().kind());
        return needsReply ? "Run \"" + result.id() + "\" is " + result.status() + "." : result.toString();
    }

    List<String> on(PendingRequest request) {
        List<String> lines = new ArrayList<>();
        boolean question = request.kind() == PendingRequest.Kind.QUESTION;
        lines.add((question ? "Question at " : "Unknown outcome of " + request.label() + " at ") + request.path() + ": "
                + masked(request.arguments()));
        if (!request.message().isEmpty()) {
            lines.add("  Note: " + request.message());
        }
        if (!question) {
            lines.add("  Idempotency key: " + request.idempotencyKey());
        }
        request.expiresAt().ifPresent(time -> lines.add("  Expires: " + time));
        lines.add("  VALUE must fit: " + request.schema().tree().without("$schema"));
        lines.add("  harness runs "
                + (question
                        ? "answer " + request.id() + " VALUE"
                        : "resolve " + request.id() + " (--done VALUE | --not-done REASON | --retry)")
                + options());
        return lines;
    }

    String resume(RunInfo run) {
        String tenant = run.tenant().isEmpty() ? "" : " --tenant " + quoted(run.tenant());
        return run.id().startsWith("-")
                ? "harness runs resume" + tenant + options() + " -- " + quoted(run.id())
                : "harness runs resume " + quoted(run.id()) + tenant + options();
    }

    /** The journal has a model's arguments as it wrote them, and standard error often ends up in a log. */
    private JsonNode masked(JsonNode arguments) {
        JsonNode copy = arguments.deepCopy();
        for (String name : skills.sensitiveNames()) {
            copy.findParents(name).forEach(parent -> ((ObjectNode) parent).put(name, Sensitive.MASK));
        }
        return copy;
    }

    private String options() {
        return " --db " + quoted(database) + " --file " + (file == null ? "FILE" : quoted(file))
                + (skills.folder == null ? "" : " --skills " + quoted(skills.folder));
    }

    /** People paste these commands into a shell, and a run's id may be anybody's text. */
    private static String quoted(Object value) {
        String text = value.toString();
        return text.matches("[\\w./:@+-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
    }
}
