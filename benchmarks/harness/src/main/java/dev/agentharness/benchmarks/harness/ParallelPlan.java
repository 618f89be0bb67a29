package dev.agentharness.benchmarks.harness;

import dev.agentharness.benchmarks.common.Work;
import dev.agentharness.core.Effect;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.json.Json;
import dev.agentharness.llm.ChatReply;
import dev.agentharness.llm.Message;
import dev.agentharness.llm.StopReason;
import dev.agentharness.loop.Agent;
import dev.agentharness.loop.Plan;
import dev.agentharness.loop.Planning;
import dev.agentharness.loop.Strategy;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillSpec;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Times a plan of six independent reads of one second each, with a model that answers at once. */
public final class ParallelPlan {
    record Nothing() {}

    private ParallelPlan() {}

    public static void main(String[] args) {
        Plan plan = Plan.of(IntStream.range(0, 6)
                .mapToObj(i -> Plan.Task.of("t" + i, "Read", "read", "{}"))
                .toArray(Plan.Task[]::new));
        Agent<String> agent = Agent.builder("plan")
                .model((request, context) -> ChatReply.of(
                        Message.assistant(
                                request.outputSchema() == null
                                        ? "Done"
                                        : Json.tree(plan).toString()),
                        StopReason.COMPLETE,
                        null,
                        "rules"))
                .skills(Skill.of(
                        SkillSpec.of("read", "Reads slowly", Effect.READ_ONLY),
                        Nothing.class,
                        String.class,
                        (in, context) -> {
                            Thread.sleep(1_000);
                            return "read";
                        }))
                .strategy(Strategy.planExecute(Planning.defaults()))
                .build();
        try (HarnessRuntime runtime =
                HarnessRuntime.builder().store(Main.store(args[0])).build()) {
            double[] seconds = IntStream.range(0, 5)
                    .mapToDouble(i -> {
                        long start = System.nanoTime();
                        RunResult<String> result = runtime.run(agent, "Go");
                        Work.expect(
                                List.of("Done", 2L),
                                List.of(result.output(), result.spend().turns()));
                        return (System.nanoTime() - start) / 1e9;
                    })
                    .sorted()
                    .toArray();
            System.out.printf(
                    Locale.ROOT, "%nA plan of six one-second reads, with two model calls: %.2f s%n", seconds[2]);
        }
    }
}
