package dev.agentharness.benchmarks.alibaba;

import com.alibaba.cloud.ai.graph.CompileConfig;
import com.alibaba.cloud.ai.graph.KeyStrategy;
import com.alibaba.cloud.ai.graph.RunnableConfig;
import com.alibaba.cloud.ai.graph.StateGraph;
import com.alibaba.cloud.ai.graph.action.AsyncNodeAction;
import com.alibaba.cloud.ai.graph.checkpoint.config.SaverConfig;
import com.alibaba.cloud.ai.graph.checkpoint.savers.MemorySaver;
import com.alibaba.cloud.ai.graph.state.strategy.AppendStrategy;
import com.alibaba.cloud.ai.graph.state.strategy.ReplaceStrategy;
import dev.agentharness.benchmarks.common.Contender;
import dev.agentharness.benchmarks.common.Work;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A chain with in-memory checkpoints, which are released when a run ends. */
public final class Main {
    private Main() {}

    public static void main(String[] args) throws Exception {
        Contender.serve(steps -> {
            StateGraph graph = new StateGraph(() -> new HashMap<>(
                    Map.<String, KeyStrategy>of("items", new AppendStrategy(), "input", new ReplaceStrategy())));
            for (int i = 0; i < steps; i++) {
                String item = Work.payload(i);
                graph.addNode("n" + i, AsyncNodeAction.node_async(state -> Map.of("items", List.of(item))));
                graph.addEdge(i == 0 ? StateGraph.START : "n" + (i - 1), "n" + i);
            }
            var compiled = graph.addEdge("n" + (steps - 1), StateGraph.END)
                    .compile(CompileConfig.builder()
                            .recursionLimit(1_000)
                            .releaseThread(true)
                            .saverConfig(SaverConfig.builder()
                                    .register(MemorySaver.builder().build())
                                    .build())
                            .build());
            return () -> Work.expectChain(
                    steps,
                    compiled.invoke(
                                    Map.of("input", "go"),
                                    RunnableConfig.builder()
                                            .threadId(UUID.randomUUID().toString())
                                            .build())
                            .orElseThrow()
                            .<List<String>>value("items")
                            .orElseThrow());
        });
    }
}
