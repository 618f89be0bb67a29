package dev.agentharness.loop;

import static java.util.Objects.requireNonNullElse;

import dev.agentharness.core.RunContext;
import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.llm.Message;
import dev.agentharness.llm.Routing;
import dev.agentharness.skills.Skill;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** Gets one plan that code, the reviewer and the person all accept. */
record Planner(AgentRun<?> agent, Planning planning) {
    private static final int MAX_ROUNDS = 3;
    private static final AnswerFormat<Plan> PLAN = new AnswerFormat<>(JsonType.of(Plan.class));
    private static final AnswerFormat<Planning.Review> REVIEW = new AnswerFormat<>(JsonType.of(Planning.Review.class));
    private static final String HOW = """
            Do not answer yet. Write a plan of tasks for the request above. Refer to an earlier task's output as ${id} or \
            ${id.field}, in a task's inputs or description: a task sees the outputs that it refers to, and waits for them. \
            Tasks that do not refer to each other run at the same time. The skills are:
            """;

    /** {@code situation} says what is finished and what went wrong, or is empty for a first plan. */
    Plan plan(String name, Map<String, JsonNode> finished, String situation) {
        RunContext run = agent.run();
        List<Skill<?, ?>> skills = agent.calls.skills().visibleTo(run.caller());
        String catalogue = skills.stream()
                .map(skill -> "- " + skill.spec().name() + " (" + skill.spec().effect() + "): "
                        + skill.spec().description() + "\n  takes " + skill.inputSchema() + "\n  gives "
                        + skill.outputSchema())
                .collect(Collectors.joining("\n"));
        Compaction.before(name, agent, 0);
        List<Message> prompt = new ArrayList<>(agent.transcript.messages());
        prompt.add(Message.user(HOW + catalogue + situation));
        for (int round = 1; ; round++) {
            String step = round == 1 ? name : name + ".round-" + round;
            Plan plan = agent.config
                    .models()
                    .forPurpose(Routing.Purpose.PLAN)
                    .ask(run, step, prompt, PLAN, draft -> PlanFaults.in(draft, skills, finished));
            Planning.Review review = review(step, plan, catalogue + situation);
            if (review.approved()) {
                return plan;
            }
            if (round == MAX_ROUNDS
                    || review.feedback() == null
                    || review.feedback().isBlank()) {
                throw new HarnessException(
                        "PLAN_REJECTED",
                        "The plan was rejected in round " + round + ". " + requireNonNullElse(review.feedback(), ""));
            }
            prompt.addAll(List.of(Message.assistant(Json.tree(plan).toString()), ModelCalls.repair(review.feedback())));
        }
    }

    private Planning.Review review(String name, Plan plan, String background) {
        if (planning.reviewer() != null) {
            Message question =
                    Message.user("Would this plan meet the request safely? If not, say what to change.\nRequest: "
                            + agent.context().goal().text() + "\nPlan: " + Json.tree(plan) + "\nSkills:\n"
                            + background);
            Planning.Review review = ModelCalls.of(planning.reviewer(), Routing.Purpose.CHECK)
                    .ask(agent.run(), name + ".review", List.of(question), REVIEW, given -> List.of());
            if (!review.approved()) {
                return new Planning.Review(
                        false, "The reviewer rejected it. " + requireNonNullElse(review.feedback(), ""));
            }
        }
        return planning.confirmWithin() == null
                ? new Planning.Review(true, null)
                : agent.run().ask(name + ".confirm", plan, Planning.Review.class, planning.confirmWithin());
    }
}
