package dev.agentharness.examples.team;

import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.loop.Agent;
import dev.agentharness.loop.RequestTopic;
import jakarta.validation.constraints.NotBlank;
import java.time.Duration;

/** A writer asks the researcher role about a subject, and writes from what comes back. They may be in any two processes. */
public final class Newsroom {
    record Question(@NotBlank String subject) {}

    record Findings(@NotBlank String notes) {}

    private static final Duration IDLE = Duration.ofHours(1);

    private final RequestTopic<Question, Findings> research = RequestTopic.of(
                    "researcher", "question", Question.class, Findings.class, Effect.READ_ONLY)
            .withFallback((question, run) -> new Findings("Nothing is known yet about " + question.subject() + "."));
    private final ChatModel model;

    public Newsroom(ChatModel model) {
        this.model = model;
    }

    /** A member of the role, which answers as many questions as its input says. */
    public Flow<Integer, Integer> researcher() {
        Agent<String> agent = Agent.builder("research")
                .instructions("List what is known about the subject.")
                .model(model)
                .build();
        return Flow.of("researcher", Integer.class, Integer.class, (shift, run) -> {
            int served = 0;
            while (served < shift
                    && research.serve(
                            run,
                            "question-" + served,
                            IDLE,
                            (asked, own) -> new Findings(
                                    own.call("research", agent, asked.message().subject())))) {
                served++;
            }
            return served;
        });
    }

    public Flow<String, String> writer() {
        Agent<String> agent = Agent.builder("write")
                .instructions("Write a short article from the notes.")
                .model(model)
                .build();
        return Flow.of(
                "writer",
                String.class,
                String.class,
                (subject, run) -> run.call(
                        "write",
                        agent,
                        research.request(run, "research", new Question(subject)).notes()));
    }
}
