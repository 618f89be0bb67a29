package dev.agentharness.core.stats;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;

/**
 * Something that a step wants counted in the {@link Figures}. Its kind and name are stored in the clear.
 *
 * @param score from 0 to 1, for a check; otherwise 0
 */
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
public record Mark(String kind, String name, boolean failed, double score) {
    public Mark {
        name = requireNonNullElse(name, "");
    }

    public static Mark of(String kind, String name, boolean failed) {
        return new Mark(kind, name, failed, 0);
    }
}
