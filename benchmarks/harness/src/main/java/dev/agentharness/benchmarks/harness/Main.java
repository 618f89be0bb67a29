package dev.agentharness.benchmarks.harness;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.agentharness.benchmarks.common.Contender;
import dev.agentharness.benchmarks.common.Work;
import dev.agentharness.core.Effect;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.graph.Graph;
import dev.agentharness.graph.GraphBuilder;
import dev.agentharness.llm.OpenAiChatModel;
import dev.agentharness.loop.Agent;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillSpec;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Arguments: {@code loop}, {@code loop-write} or {@code chain}; then the store. */
public final class Main {
    record Key(
            @JsonPropertyDescription("the key of the record")
            String key) {}

    record Search(
            @JsonPropertyDescription("the search text") String query,

            @JsonPropertyDescription("the most results to return")
            int limit) {}

    record City(
            @JsonPropertyDescription("the name of the city") String city) {}

    record Convert(
            @JsonPropertyDescription("the amount") double amount,
            @JsonPropertyDescription("the target currency") String currency) {}

    record NewTicket(
            @JsonPropertyDescription("a short title") String title,
            @JsonPropertyDescription("the full description") String body) {}

    record TicketId(
            @JsonPropertyDescription("the id of the ticket") String id) {}

    record Letter(
            @JsonPropertyDescription("the recipient") String to,
            @JsonPropertyDescription("the message") String text) {}

    record Translate(
            @JsonPropertyDescription("the text") String text,
            @JsonPropertyDescription("the target language") String language) {}

    record Chain(List<String> items) {}

    private Main() {}

    public static void main(String[] args) throws Exception {
        HarnessRuntime runtime = HarnessRuntime.builder().store(store(args[1])).build();
        // The heap store keeps runs until they are deleted, and the peer keeps nothing.
        boolean forget = args[1].equals("memory");
        Contender.serve(steps -> args[0].equals("chain")
                ? chain(runtime, steps, forget)
                : loop(runtime, steps, args[0].equals("loop") ? Effect.READ_ONLY : Effect.IDEMPOTENT, forget));
    }

    static RunStore store(String kind) {
        return switch (kind) {
            case "memory" -> RunStore.inMemory();
            case "sqlite" -> RunStore.sqlite(Path.of(System.getProperty("sqlite.file")));
            default -> RunStore.postgres(Work.postgres());
        };
    }

    private static Contender.Run loop(HarnessRuntime runtime, int steps, Effect effect, boolean forget) {
        Agent<String> agent = Agent.builder("loop-" + steps)
                .instructions(Work.SYSTEM)
                .model(OpenAiChatModel.builder()
                        .baseUrl(Work.modelUrl())
                        .apiKey("unused")
                        .model("steps-" + steps)
                        .streaming(false)
                        .build())
                .skills(
                        Skill.of(
                                SkillSpec.of("lookup", "Look up a record by its key", effect),
                                Key.class,
                                String.class,
                                (in, context) -> Work.lookup(in.key())),
                        uncalled("search", "Search records by free text", Search.class),
                        uncalled("weather", "Get the weather for a city", City.class),
                        uncalled("convert", "Convert an amount to another currency", Convert.class),
                        uncalled("createTicket", "Create a support ticket", NewTicket.class),
                        uncalled("closeTicket", "Close a support ticket", TicketId.class),
                        uncalled("sendMail", "Send a mail message", Letter.class),
                        uncalled("translate", "Translate a text", Translate.class))
                .maxSteps(steps + 1)
                .build();
        return () -> Work.expectAnswer(steps, output(runtime, runtime.run(agent, Work.QUESTION), forget));
    }

    private static <I> Skill<I, String> uncalled(String name, String description, Class<I> input) {
        return Skill.of(SkillSpec.of(name, description, Effect.READ_ONLY), input, String.class, (in, context) -> name);
    }

    static Graph<Chain> chain(int steps) {
        GraphBuilder<Chain> builder =
                Graph.builder("chain-" + steps, Chain.class).edge(Graph.START, "n0");
        for (int i = 0; i < steps; i++) {
            builder.edge("n" + i, i + 1 == steps ? Graph.END : "n" + (i + 1)).node("n" + i, (chain, run) -> {
                List<String> items = new ArrayList<>(chain.items());
                items.add(Work.payload(items.size()));
                return new Chain(items);
            });
        }
        return builder.build();
    }

    private static Contender.Run chain(HarnessRuntime runtime, int steps, boolean forget) {
        Graph<Chain> graph = chain(steps);
        return () -> Work.expectChain(
                steps,
                output(runtime, runtime.run(graph, new Chain(List.of())), forget)
                        .items());
    }

    private static <O> O output(HarnessRuntime runtime, RunResult<O> result, boolean forget) {
        if (forget) {
            runtime.handle(result.id()).delete();
        }
        return result.output();
    }
}
