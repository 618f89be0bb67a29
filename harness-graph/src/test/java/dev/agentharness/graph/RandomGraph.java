package dev.agentharness.graph;

import dev.agentharness.core.Effect;
import dev.agentharness.core.RetryPolicy;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillSpec;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A random process, built both as a graph and as plain sequential code that follows the documented rules. */
final class RandomGraph {
    record Data(List<String> log, int sum, String last, String item) {
        Data logged(String entry) {
            return new Data(Stream.concat(log.stream(), Stream.of(entry + item)).toList(), sum, last, item);
        }

        Data withItem(String value) {
            return new Data(log, sum, last, value);
        }
    }

    /** What the rules say that the run fails with. */
    static final class Failed extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Failed(String code) {
            super(code);
        }
    }

    /** A piece of a process: {@code first} is its first node. */
    record Piece(String first, UnaryOperator<Data> model) {}

    private final Random random;
    private final List<String> world;

    /** The writes that the model has made and not undone. */
    final List<String> expectedWorld = new ArrayList<>();

    private final Skill<String, String> undo;
    private int names;

    RandomGraph(long seed, List<String> world) {
        this.random = new Random(seed);
        this.world = world;
        this.undo = Skill.of(
                SkillSpec.of("undo", "Undoes", Effect.AT_MOST_ONCE), String.class, String.class, (name, context) -> {
                    world.add("undo " + name);
                    return name;
                });
    }

    GraphBuilder<Data> builder() {
        return Graph.builder("g" + names++, Data.class)
                .reducer("sum", Integer.class, (before, merged, branch) -> merged + branch - before)
                .retry(RetryPolicy.of(2, Duration.ofSeconds(1)))
                .snapshotEvery(1 + random.nextInt(4));
    }

    /** Adds a piece that leads to {@code next}. */
    Piece piece(GraphBuilder<Data> graph, int depth, String next) {
        String name = "n" + names++;
        switch (depth == 0 ? -1 : random.nextInt(8)) {
            case 0, 1 -> {
                Piece second = piece(graph, depth - 1, next);
                Piece first = piece(graph, depth - 1, second.first());
                return new Piece(
                        first.first(),
                        data -> second.model().apply(first.model().apply(data)));
            }
            case 2 -> {
                Piece even = piece(graph, depth - 1, next);
                Piece odd = piece(graph, depth - 1, next);
                graph.node(name, (data, run) -> data)
                        .branch(
                                name,
                                data -> (data.log().size() % 2 == 0 ? even : odd).first(),
                                even.first(),
                                odd.first());
                return new Piece(
                        name,
                        data -> (data.log().size() % 2 == 0 ? even : odd)
                                .model()
                                .apply(data));
            }
            case 3 -> {
                Piece body = piece(graph, depth - 1, name);
                Predicate<Data> again = data -> data.log().stream()
                                        .filter(entry -> entry.equals(name + data.item()))
                                        .count()
                                % 2
                        == 1;
                graph.node(name, (data, run) -> data.logged(name))
                        .branch(name, data -> again.test(data) ? body.first() : next, body.first(), next);
                return new Piece(body.first(), start -> {
                    Data data = start;
                    do {
                        data = body.model().apply(data).logged(name);
                    } while (again.test(data));
                    return data;
                });
            }
            case 4 -> {
                List<Piece> branches = Stream.generate(() -> piece(graph, depth - 1, name + "j"))
                        .limit(2 + random.nextInt(2))
                        .toList();
                Function<Data, List<Piece>> taken =
                        data -> branches.subList(data.log().size() % 2, branches.size());
                fork(graph, name, next)
                        .parallel(
                                name,
                                data -> taken.apply(data).stream()
                                        .map(Piece::first)
                                        .toList(),
                                branches.stream().map(Piece::first).toList(),
                                name + "j");
                return new Piece(
                        name,
                        data -> merge(
                                        data,
                                        taken.apply(data).stream()
                                                .map(Piece::model)
                                                .toList())
                                .logged(name + "j"));
            }
            case 5 -> {
                Piece body = piece(graph, depth - 1, name + "j");
                List<String> items = List.of("a", "b").subList(0, random.nextInt(3));
                fork(graph, name, next)
                        .fanOut(
                                name,
                                data -> items,
                                (data, item) -> data.withItem(data.item() + item),
                                body.first(),
                                name + "j",
                                1 + random.nextInt(2));
                return new Piece(
                        name,
                        data -> merge(
                                        data,
                                        items.stream()
                                                .<UnaryOperator<Data>>map(item ->
                                                        own -> body.model().apply(own.withItem(own.item() + item)))
                                                .toList())
                                .logged(name + "j"));
            }
            case 6 -> {
                GraphBuilder<Data> inner = builder();
                Piece body = piece(inner, depth - 1, Graph.END);
                graph.subgraph(name, inner.edge(Graph.START, body.first()).build())
                        .edge(name, next);
                return new Piece(name, body.model());
            }
            default -> {
                graph.edge(name, next);
                return new Piece(name, leaf(graph, name, next));
            }
        }
    }

    private static GraphBuilder<Data> fork(GraphBuilder<Data> graph, String name, String next) {
        return graph.node(name, (data, run) -> data)
                .node(name + "j", (data, run) -> data.logged(name + "j"))
                .edge(name + "j", next);
    }

    private UnaryOperator<Data> leaf(GraphBuilder<Data> graph, String name, String next) {
        int kind = random.nextInt(16);
        if (kind < 5) {
            graph.node(
                            name,
                            (data, run) -> data.logged(run.step("write", Effect.AT_MOST_ONCE, String.class, step -> {
                                world.add(name);
                                return name;
                            })))
                    .compensate(name, undo, data -> name);
            return data -> {
                expectedWorld.add(name);
                return data.logged(name);
            };
        }
        if (kind < 7) {
            graph.person(name, Data::sum, String.class, Duration.ofDays(1), Data::logged);
            return data -> data.logged("yes");
        }
        if (kind < 10) {
            graph.node(name, (data, run) -> {
                throw new IOException("down");
            });
            if (kind == 9) {
                return data -> {
                    throw new Failed("IOException");
                };
            }
            graph.onError(name, next, (data, failure) -> data.logged(failure.message()));
            return data -> data.logged("down");
        }
        UnaryOperator<Data> change = data -> kind < 14
                ? new Data(data.log(), data.sum() + 1, data.last(), data.item())
                : new Data(data.log(), data.sum(), name, data.item());
        graph.node(name, (data, run) -> change.apply(data));
        return change;
    }

    /** Every branch runs to its end, whatever the others do. */
    private static Data merge(Data start, List<UnaryOperator<Data>> branches) {
        List<Data> ends = new ArrayList<>();
        List<Failed> failures = new ArrayList<>();
        for (UnaryOperator<Data> branch : branches) {
            try {
                ends.add(branch.apply(start));
            } catch (Failed failure) {
                failures.add(failure);
            }
        }
        List<String> lasts = ends.stream()
                .map(Data::last)
                .filter(last -> !last.equals(start.last()))
                .toList();
        if (!failures.isEmpty() || lasts.size() > 1) {
            throw failures.isEmpty() ? new Failed("MERGE_CONFLICT") : failures.get(0);
        }
        return new Data(
                Stream.concat(
                                start.log().stream(),
                                ends.stream()
                                        .flatMap(end -> end.log().stream()
                                                .skip(start.log().size())))
                        .toList(),
                start.sum()
                        + ends.stream().mapToInt(end -> end.sum() - start.sum()).sum(),
                lasts.isEmpty() ? start.last() : lasts.get(0),
                start.item());
    }
}
