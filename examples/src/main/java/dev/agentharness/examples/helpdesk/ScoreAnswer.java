package dev.agentharness.examples.helpdesk;

import dev.agentharness.core.Effect;
import dev.agentharness.skills.BaseSkill;
import dev.agentharness.skills.SkillContext;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.NotNull;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Scores a draft by rules. Bad news, a missing fact or a security matter each bring it before a person. */
final class ScoreAnswer extends BaseSkill<ScoreAnswer.Answer, ScoreAnswer.Scored> {
    private static final Pattern DELICATE = Pattern.compile("(?i)\\b(stolen|lost|phishing|hacked|virus|smok\\w*)\\b");

    record Answer(
            @NotBlank String request,
            @NotNull String draft,
            @NotNull List<String> facts) {}

    record Scored(double score) {}

    ScoreAnswer() {
        super(HelpDeskSkills.spec("answer_score", "Scores a draft answer from 0 to 1", Effect.READ_ONLY));
    }

    @Override
    protected Scored doExecute(Answer in, SkillContext context) {
        long doubts = Stream.of(
                        in.facts().stream().anyMatch(fact -> !in.draft().contains(fact)),
                        in.facts().stream().anyMatch(fact -> fact.startsWith("We could not")),
                        DELICATE.matcher(in.request()).find())
                .filter(doubt -> doubt)
                .count();
        return new Scored(1 - doubts / 4.0);
    }
}
