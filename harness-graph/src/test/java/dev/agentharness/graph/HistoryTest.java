package dev.agentharness.graph;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.RunHandle;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class HistoryTest extends GraphFixture {
    private final Graph<Job> graph = graph("low", "work")
            .subgraph("sub", line(graph("in/ner"), "in/ner").build())
            .node("score", (job, run) -> job.withCount(9))
            .person("review", Job::note, String.class, DAY, Job::withNote)
            .edge(Graph.START, "score")
            .branch("score", job -> job.count() > 5 ? "sub" : "low", "sub", "low")
            .edge("low", Graph.END)
            .fanOut("sub", job -> List.of("x", "y"), Job::withItem, "work", "review", 1)
            .edge("work", "review")
            .edge("review", Graph.END)
            .build();

    @Test
    void givesEachVisitsInputAndOutputAndTheStateAtAnyEvent() {
        RunHandle<Job> run = start(graph);
        GraphHistory<Job> history = graph.history(run);
        assertThat(history.visits())
                .extracting(Visit::node)
                .containsExactly("score", "sub", "sub/in/ner", "work", "work", "review");
        Job scored = NEW.withCount(9).logged("in/ner");
        Visit<Job> second = history.visits().get(4);
        assertThat(second.input()).isEqualTo(scored.withItem("y"));
        assertThat(second.output()).contains(scored.withItem("y").logged("work"));
        assertThat(second.executionId()).isEqualTo(run.id() + "/sub#1:join/branches/[1]/work#1");
        assertThat(history.visits().get(5).status()).isEqualTo(Visit.Status.OPEN);
        assertThat(history.stateAt(1)).isEqualTo(NEW);
        assertThat(history.stateAt(second.sequence())).isEqualTo(second.output().orElseThrow());
        assertThat(history.stateAt(run.history().size()))
                .isEqualTo(scored.logged("work").logged("work"));
        assertThat(history.failureSnapshot()).isEmpty();
    }

    @Test
    void aForkWithAnEditedStateChoosesItsEdgeAgain() {
        GraphHistory<Job> history = graph.history(start(graph));
        RunHandle<JsonNode> fork = history.fork(history.visits().get(0), "fork", NEW.withCount(1));
        assertThat(fork.as(Job.class).result().output())
                .isEqualTo(NEW.withCount(1).logged("low"));
        assertThat(graph.history(fork).visits()).extracting(Visit::node).containsExactly("score", "low");
    }

    @Test
    void anEditInsideABranchIsMerged() {
        GraphHistory<Job> history = graph.history(start(graph));
        Visit<Job> work = history.visits().get(3);
        RunHandle<JsonNode> fork = history.fork(work, "fork", work.input().logged("edited"));
        fork.result();
        assertThat(graph.history(fork).stateAt(fork.history().size()).log())
                .containsExactly("in/ner", "edited", "work");
    }

    @Test
    void drawsThePathTakenAndTheLivePosition() {
        GraphHistory<Job> history = graph.history(start(graph));
        assertThat(history.toJson()
                        .get("nodes")
                        .valueStream()
                        .map(node -> node.get("id").asString() + " "
                                + node.get("status").asString() + " " + node.get("visits")))
                .contains("score done 1", "low none 0", "work done 2", "review current 1", Graph.END + " none 0");
        assertThat(history.toJson()
                        .get("edges")
                        .valueStream()
                        .filter(edge -> !edge.get("taken").asBoolean())
                        .map(edge -> edge.get("to").asString()))
                .containsExactly("low", Graph.END, Graph.END);
        assertThat(history.toMermaid()).contains("[/\"review\"/]:::current", "==>|each|", "linkStyle 0,1,4,5 ");
        assertThat(graph.toMermaid()).doesNotContain(":::", "classDef");
    }

    @Test
    void anErrorEdgeBesideAPlainOneIsNotDrawnAsTaken() {
        Graph<Job> both = line(graph("a"), "a").onError("a", Graph.END).build();
        assertThat(both.history(start(both))
                        .toJson()
                        .get("edges")
                        .valueStream()
                        .map(edge -> edge.get("kind").asString() + " " + edge.get("taken")))
                .containsExactly("plain true", "plain true", "error false");
    }

    @Test
    void aNodesNameStaysTextInMermaid() {
        String name = "a\"] --> <b>\nend";
        assertThat(line(graph(name), name).build().toMermaid()).contains("n1[\"a#34;#93; --#62; #60;b#62;#10;end\"]");
    }
}
