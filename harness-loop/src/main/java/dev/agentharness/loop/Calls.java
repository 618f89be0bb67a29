package dev.agentharness.loop;

import static java.util.Objects.requireNonNullElse;

import dev.agentharness.core.Effect;
import dev.agentharness.core.RunContext;
import dev.agentharness.llm.ChatRequest;
import dev.agentharness.llm.ToolCall;
import dev.agentharness.llm.ToolSpec;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillCaller;
import dev.agentharness.skills.SkillRegistry;
import dev.agentharness.skills.SkillResult;
import dev.agentharness.skills.SkillSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The skills of one run: which the model is offered, and how a turn's calls are made. */
final class Calls {
    private static final Set<String> NOT_THE_SKILLS_FAULT =
            Set.of(SkillResult.INVALID_ARGUMENTS, SkillResult.UNKNOWN_SKILL);

    private final AgentConfig.Care care;
    private final Toolbox.ForRun all;
    private final Transcript transcript;
    private final Map<String, Integer> failures = new HashMap<>();
    private SkillRegistry callable;
    private List<ToolSpec> offered;
    private long tokens = -1;
    private boolean canPage;

    Calls(AgentConfig config, Toolbox.ForRun all, Transcript transcript) {
        this.care = config.care();
        this.all = all;
        this.transcript = transcript;
        this.callable = all.skills();
        this.offered = all.tools();
        if (offered.size() > config.context().searchAbove()) {
            offered = offered.stream()
                    .filter(tool -> tool.name().equals(config.firstToolChoice().tool()))
                    .toList();
            offer(BuiltInSkills.search(all.tools()));
        }
    }

    SkillRegistry skills() {
        return all.skills();
    }

    List<ToolSpec> tools() {
        // Not before it is needed: most runs never have a long result.
        if (!canPage && transcript.hasStoredResults()) {
            canPage = true;
            offer(BuiltInSkills.readResult(transcript));
        }
        return offered;
    }

    long tokens() {
        tokens = tokens < 0 ? ChatRequest.of().withTools(offered).estimatedTokens() : tokens;
        return tokens;
    }

    private void offer(Skill<?, ?> builtIn) {
        callable = SkillRegistry.of(callable.skills()).add(builtIn);
        offer(Stream.concat(
                offered.stream(),
                Stream.of(new ToolSpec(builtIn.spec().name(), builtIn.spec().description(), builtIn.inputSchema()))));
    }

    private void offer(Stream<ToolSpec> tools) {
        offered = tools.distinct().toList();
        tokens = -1;
    }

    /** Reads that stand together run side by side. A write waits for what precedes it, and holds up what follows. */
    List<Observation> make(RunContext run, String turn, List<ToolCall> calls) {
        List<Observation> made = new ArrayList<>();
        while (made.size() < calls.size()) {
            int from = made.size();
            int reads = calls.size() - from == 1
                    ? 0
                    : (int) calls.stream()
                            .skip(from)
                            .takeWhile(call -> isRead(call.name()))
                            .count();
            String name = turn + ".call-" + (from + 1);
            if (reads < 2) {
                made.add(make(run, name, calls.get(from)));
            } else {
                made.addAll(run.parallel(
                        turn + ".calls-" + (from + 1),
                        calls.subList(from, from + reads).stream()
                                .<RunContext.Body<Observation>>map(call -> branch -> make(branch, "call", call))
                                .toList()));
            }
        }
        Set<String> withdrawn = countFailures(made);
        for (int i = 0; i < calls.size(); i++) {
            Observation seen = made.get(i);
            String note = withdrawn.contains(seen.skill()) ? "\nThis skill keeps failing, and is withdrawn." : "";
            transcript.addResult(
                    calls.get(i),
                    note.isEmpty() ? seen.text() : seen.text() + note,
                    seen.result().success(),
                    !seen.skill().equals(BuiltInSkills.READ_RESULT));
            if (seen.skill().equals(BuiltInSkills.SEARCH) && seen.result().value() != null) {
                List<String> found = seen.result().value().findValuesAsString("name");
                offer(Stream.concat(
                        offered.stream(),
                        all.tools().stream()
                                .filter(tool -> found.contains(tool.name())
                                        && callable.find(tool.name()).isPresent())));
            }
        }
        return made;
    }

    private boolean isRead(String skill) {
        return all.skills().find(skill).map(Calls::onlyReads).orElse(false);
    }

    static boolean onlyReads(Skill<?, ?> skill) {
        return skill.spec().effect() == Effect.READ_ONLY
                && skill.fallback().map(Calls::onlyReads).orElse(true);
    }

    private Observation make(RunContext run, String name, ToolCall call) {
        if (call.cutOff()) {
            return new Observation(
                    call.name(),
                    call.arguments(),
                    SkillResult.failure(
                            SkillSpec.of("none", "", Effect.READ_ONLY),
                            SkillResult.INVALID_ARGUMENTS,
                            "This call was cut off by the output limit, and was not made. Send it again, shorter."));
        }
        SkillResult<JsonNode> result = SkillCaller.call(run, name, callable, call.name(), call.arguments());
        if (isDoubtful(result) || run.isRecorded(name + ".again")) {
            result = secondOpinion(run, name + ".again", call, result);
        }
        return new Observation(
                call.name(),
                call.arguments(),
                isDoubtful(result)
                        ? result.withWarning("The skill's confidence in this is only " + result.confidence() + ".")
                        : result);
    }

    private boolean isDoubtful(SkillResult<?> result) {
        return result.success() && result.confidence() != null && result.confidence() < care.minConfidence();
    }

    private SkillResult<JsonNode> secondOpinion(
            RunContext run, String name, ToolCall call, SkillResult<JsonNode> first) {
        Skill<?, ?> skill = callable.find(call.name()).filter(Calls::onlyReads).orElse(null);
        Skill<?, ?> other = skill == null || care.lowConfidence() != Agent.LowConfidence.FALLBACK
                ? skill
                : skill.fallback().orElse(null);
        boolean wanted =
                run.isRecorded(name) || (care.lowConfidence() != Agent.LowConfidence.FLAG && !run.isReplaying());
        if (other == null || !wanted) {
            return first;
        }
        SkillResult<JsonNode> second = SkillCaller.call(
                run, name, SkillRegistry.of(List.of(other)), other.spec().name(), call.arguments());
        return second.success()
                        && requireNonNullElse(second.confidence(), 1.0) > requireNonNullElse(first.confidence(), 1.0)
                ? second
                : first;
    }

    /** By turn, since the model could learn nothing between calls that it made together. Returns what is withdrawn now. */
    private Set<String> countFailures(List<Observation> made) {
        Map<String, Boolean> worked = new HashMap<>();
        for (Observation seen : made) {
            if (seen.result().success()
                    || !NOT_THE_SKILLS_FAULT.contains(seen.result().errorCode())) {
                worked.merge(seen.skill(), seen.result().success(), Boolean::logicalOr);
            }
        }
        Set<String> withdrawn = new HashSet<>();
        worked.forEach((skill, success) -> {
            if (success) {
                failures.remove(skill);
            } else if (failures.merge(skill, 1, Integer::sum) == care.withdrawAfter()) {
                withdrawn.add(skill);
                callable = SkillRegistry.of(callable.skills().stream()
                        .filter(each -> !each.spec().name().equals(skill))
                        .toList());
                // The last tool stays on offer, and is refused: some providers reject a history of calls with no tools.
                offer(offered.stream()
                        .filter(tool -> offered.size() == 1 || !tool.name().equals(skill)));
            }
        });
        return withdrawn;
    }
}
