package dev.agentharness.skills;

import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;

/**
 * Wraps each attempt at a skill, inside its step and after permission, validation and approval. What it returns is what
 * is recorded, and it is not called on replay. It may refuse without calling {@code next}. It cannot make a write that
 * ran look as if it had not: that stays done, or unknown.
 */
@FunctionalInterface
public interface SkillInterceptor {
    /** {@code next} never throws; an unexpected exception comes back as {@link SkillResult#cause()}. */
    SkillResult<JsonNode> around(SkillCall call, Supplier<SkillResult<JsonNode>> next) throws Exception;

    /** Told of a call that permission, validation or approval stopped. */
    default void refused(SkillCall call, SkillResult<JsonNode> refusal) {}
}
