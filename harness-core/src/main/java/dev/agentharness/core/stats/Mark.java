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
    /**
     * Not counted itself: the step only begins the work, which the scope named as the step plus this mark's name does.
     * That scope's time, spend and failure count toward the step.
     */
    public static final String SEQUEL = "sequel";

    public Mark {
        if (!Double.isFinite(score)) {
            throw new IllegalArgumentException("A score must be a finite number, not " + score);
        }
        name = requireNonNullElse(name, "");
    }

    public static Mark of(String kind, String name, boolean failed) {
        return new Mark(kind, name, failed, 0);
    }
}
