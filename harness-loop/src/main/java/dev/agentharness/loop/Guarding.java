package dev.agentharness.loop;

import dev.agentharness.core.Effect;
import dev.agentharness.core.RunContext;
import dev.agentharness.core.Step;
import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.error.StepFailedException;
import dev.agentharness.llm.Message;
import java.time.Duration;
import java.util.List;

/** Puts text to a list of guards. */
final class Guarding {
    private static final int MAX_ROUNDS = 3;

    private Guarding() {}

    /** Either a pass with the text to use, or a request to try again. Throws if it is blocked. */
    static Guard.Verdict check(RunContext run, String name, List<Guard> guards, String text) {
        String current = text;
        for (int i = 0; i < guards.size(); i++) {
            String step = name + "-" + (i + 1);
            if (run.isReplaying() && !run.isRecorded(step)) {
                // The run passed this point before the guard was added.
                continue;
            }
            Guard.Verdict verdict = verdict(run, step, guards.get(i), current);
            if (verdict.action() == Guard.Action.BLOCK) {
                throw new HarnessException("BLOCKED", "A guard blocked the text: " + verdict.text());
            }
            if (verdict.action() == Guard.Action.ASK_AGAIN) {
                return verdict;
            }
            current = verdict.action() == Guard.Action.REWRITE ? verdict.text() : current;
        }
        return new Guard.Verdict(Guard.Action.PASS, current);
    }

    private static Guard.Verdict verdict(RunContext run, String step, Guard guard, String text) {
        try {
            return run.step(
                    Step.of(step, Effect.READ_ONLY, Guard.Verdict.class).label("guard"),
                    context -> guard.check(text, context));
        } catch (StepFailedException e) {
            throw new HarnessException("GUARD_FAILED", "A guard could not check the text: " + e.detail(), e);
        }
    }

    static Message input(RunContext run, List<Guard> guards, Message message) {
        if (guards.isEmpty()) {
            return message;
        }
        String text = message.text();
        for (int round = 1; ; round++) {
            Guard.Verdict verdict = check(run, "input-" + round + ".guard", guards, text);
            if (verdict.action() == Guard.Action.PASS) {
                return Transcript.withText(message, verdict.text());
            }
            if (round == MAX_ROUNDS) {
                throw new HarnessException("BLOCKED", "A guard still asks for other input: " + verdict.text());
            }
            text = run.ask("input-" + (round + 1), verdict.text(), String.class, Duration.ofDays(1));
        }
    }
}
