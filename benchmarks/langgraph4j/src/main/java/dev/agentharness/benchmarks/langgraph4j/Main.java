package dev.agentharness.benchmarks.langgraph4j;

import dev.agentharness.benchmarks.common.Contender;
import dev.agentharness.benchmarks.common.Work;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.bsc.langgraph4j.CompileConfig;
import org.bsc.langgraph4j.GraphInput;
import org.bsc.langgraph4j.RunnableConfig;
import org.bsc.langgraph4j.StateGraph;
import org.bsc.langgraph4j.action.AsyncNodeAction;
import org.bsc.langgraph4j.checkpoint.MemorySaver;
import org.bsc.langgraph4j.serializer.std.ObjectStreamStateSerializer;
import org.bsc.langgraph4j.state.AgentState;
import org.bsc.langgraph4j.state.Channels;

/** A chain with in-memory checkpoints, at its quickest: they are shallow copies, and nothing is serialised. */
public final class Main {
    private static final class ShallowCopies extends ObjectStreamStateSerializer<AgentState> {
        ShallowCopies() {
            super(AgentState::new);
        }

        @Override
        public AgentState cloneObject(AgentState state) {
            return new AgentState(new HashMap<>(state.data()));
        }
    }

    private Main() {}

    public static void main(String[] args) throws Exception {
        Contender.serve(steps -> {
            StateGraph<AgentState> graph = new StateGraph<>(
                    Map.of("items", Channels.appenderWithDuplicate(ArrayList::new)), new ShallowCopies());
            for (int i = 0; i < steps; i++) {
                String item = Work.payload(i);
                graph.addNode("n" + i, AsyncNodeAction.node_async(state -> Map.of("items", List.of(item))));
                graph.addEdge(i == 0 ? StateGraph.START : "n" + (i - 1), "n" + i);
            }
            var compiled = graph.addEdge("n" + (steps - 1), StateGraph.END)
                    .compile(CompileConfig.builder()
                            .recursionLimit(1_000)
                            .checkpointSaver(new MemorySaver())
                            .releaseThread(true)
                            .build());
            return () -> Work.expectChain(
                    steps,
                    compiled.invoke(
                                    GraphInput.args(Map.of("input", "go")),
                                    RunnableConfig.builder()
                                            .threadId(UUID.randomUUID().toString())
                                            .build())
                            .orElseThrow()
                            .<List<String>>value("items")
                            .orElseThrow());
        });
    }
}
