package dev.agentharness.llm;

import dev.agentharness.core.Limits;
import dev.agentharness.core.StepContext;
import java.util.function.Consumer;

/** The caller's side of one model call. Every method has a default, so {@code CallContext.onText(...)} is enough to stream. */
public interface CallContext {
    CallContext NONE = new CallContext() {};

    /** The model has produced its first token: of text, of reasoning or of a call. */
    default void begun() {}

    /** A piece of the answer. */
    default void text(String delta) {}

    /** The text so far was from an attempt that failed. Discard it. */
    default void reset() {}

    /** The model hands over what stops it, such as closing its socket. Run that to cancel, at once if already cancelled. */
    default void onCancel(Runnable action) {}

    /** Keeps costs and cached replies apart. */
    default String tenant() {
        return "";
    }

    default int maxReplyBytes() {
        return Limits.defaults().maxValueBytes();
    }

    /** Whether a cost bound applies, so that a model with no price must be refused. */
    default boolean needsPrice() {
        return false;
    }

    static CallContext onText(Consumer<String> text, Runnable reset) {
        return new CallContext() {
            @Override
            public void text(String delta) {
                text.accept(delta);
            }

            @Override
            public void reset() {
                reset.run();
            }
        };
    }

    /** For a call made in a step: its text goes to the run's listeners, and cancelling the run cancels it. */
    static CallContext of(StepContext step) {
        return of(step, true);
    }

    /** As {@link #of(StepContext)}; unless {@code streamed}, the run's listeners get no text. */
    static CallContext of(StepContext step, boolean streamed) {
        return new CallContext() {
            @Override
            public void text(String delta) {
                if (streamed) {
                    step.emit(delta);
                }
            }

            @Override
            public void reset() {
                step.resetText();
            }

            @Override
            public void onCancel(Runnable action) {
                step.onCancel(action);
            }

            @Override
            public String tenant() {
                return step.caller().tenant();
            }

            @Override
            public int maxReplyBytes() {
                return step.limits().maxValueBytes();
            }

            @Override
            public boolean needsPrice() {
                return step.bounds().maxCost() != null;
            }
        };
    }
}
