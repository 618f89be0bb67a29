package dev.agentharness.loop;

import dev.agentharness.core.StepContext;

/** Looks at an agent's input, or at its answer before that is parsed. It runs as a recorded step, and may call out. */
@FunctionalInterface
public interface Guard {
    /** What a guard decided; {@code text} is the reason, the new text or the request. */
    record Verdict(Action action, String text) {}

    /** The four things that a guard can do. */
    enum Action {
        PASS,
        BLOCK,
        REWRITE,
        ASK_AGAIN
    }

    Verdict check(String text, StepContext step) throws Exception;

    static Verdict pass() {
        return new Verdict(Action.PASS, "");
    }

    /** Fails the run with the code {@code BLOCKED}. */
    static Verdict block(String reason) {
        return new Verdict(Action.BLOCK, reason);
    }

    static Verdict rewrite(String text) {
        return new Verdict(Action.REWRITE, text);
    }

    /** For an answer, the model is asked again. For an input, the run waits up to a day for a person's new text. */
    static Verdict askAgain(String request) {
        return new Verdict(Action.ASK_AGAIN, request);
    }
}
