package dev.agentharness.testkit.eval;

import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.error.InvalidValueException;
import dev.agentharness.core.json.Json;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The cases of a JSON Lines file: objects with an {@code input}, and optionally an {@code id} and other fields. */
public final class DataSet {
    private static final int MAX_BYTES = 64 << 20;

    private final List<Case> cases;

    private DataSet(List<Case> cases) {
        this.cases = List.copyOf(cases);
    }

    /** Reads UTF-8 of up to 64 MiB. A fault has the code {@code INVALID_DATA_SET}, and names the line. */
    public static DataSet read(Path file) {
        Map<String, Integer> lineOfId = new HashMap<>();
        List<Case> cases = new ArrayList<>();
        Iterator<String> lines = text(file).lines().iterator();
        for (int number = 1; lines.hasNext(); number++) {
            String line = lines.next();
            // Files that were joined have a byte order mark on later lines too.
            line = line.startsWith("\uFEFF") ? line.substring(1) : line;
            if (line.isBlank()) {
                continue;
            }
            try {
                Case next = parse(line, cases.size() + 1);
                Integer earlier = lineOfId.putIfAbsent(next.id(), number);
                if (earlier != null) {
                    throw fault("the id \"" + next.id() + "\" is already used on line " + earlier);
                }
                cases.add(next);
            } catch (InvalidValueException e) {
                throw invalid(file + ", line " + number + ": " + e.getMessage(), e);
            }
        }
        if (cases.isEmpty()) {
            throw invalid(file + " has no cases.", null);
        }
        return new DataSet(cases);
    }

    public List<Case> cases() {
        return cases;
    }

    private static String text(Path file) {
        try {
            if (Files.size(file) > MAX_BYTES) {
                throw invalid(file + " is over the limit of 64 MiB.", null);
            }
            return Files.readString(file);
        } catch (CharacterCodingException e) {
            throw invalid(file + " is not UTF-8. Save it as UTF-8.", e);
        } catch (IOException e) {
            throw invalid(file + " cannot be read: " + e, e);
        }
    }

    private static Case parse(String line, int position) {
        JsonNode fields = Json.parse(line);
        if (!fields.hasNonNull("input")) {
            throw fault("each line must be one JSON object with an \"input\"");
        }
        if (!fields.hasNonNull("id")) {
            return new Case("#" + position, fields);
        }
        JsonNode id = fields.path("id");
        if (!(id.isString() || id.isIntegralNumber()) || id.asString().isBlank()) {
            throw fault("\"id\" must be a whole number, or text that is not blank");
        }
        return new Case(id.asString(), fields);
    }

    private static InvalidValueException fault(String problem) {
        return new InvalidValueException(List.of(problem));
    }

    static HarnessException invalid(String message, @Nullable Throwable cause) {
        return new HarnessException("INVALID_DATA_SET", message, cause);
    }
}
