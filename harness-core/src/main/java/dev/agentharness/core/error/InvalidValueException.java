package dev.agentharness.core.error;

import java.util.List;

/** A value does not fit its type, schema or constraints. */
public final class InvalidValueException extends HarnessException {
    private static final long serialVersionUID = 1L;
    private static final int MOST_SHOWN = 50;

    private final List<String> problems;

    public InvalidValueException(List<String> problems) {
        super("INVALID_VALUE", summary(problems));
        this.problems = List.copyOf(problems);
    }

    /** One line for each wrong field, starting with its path. */
    public List<String> problems() {
        return problems;
    }

    private static String summary(List<String> problems) {
        int hidden = problems.size() - MOST_SHOWN;
        return hidden <= 0
                ? String.join("; ", problems)
                : String.join("; ", problems.subList(0, MOST_SHOWN)) + "; and " + hidden + " more";
    }
}
