package dev.agentharness.config;

import dev.agentharness.core.error.HarnessException;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;

/** What is wrong with a definition file. No message holds the value of an environment variable. */
public final class DefinitionException extends HarnessException {
    private static final long serialVersionUID = 1L;

    DefinitionException(Collection<String> mistakes) {
        super(
                "INVALID_DEFINITION",
                mistakes.stream()
                        .map(mistake -> mistake.replaceAll("\\s*\\R\\s*", " "))
                        .collect(Collectors.joining("\n")));
    }

    DefinitionException(String mistake) {
        this(List.of(mistake));
    }

    /** Each in the form {@code file:line: path: problem}. */
    public List<String> mistakes() {
        return getMessage().lines().toList();
    }
}
