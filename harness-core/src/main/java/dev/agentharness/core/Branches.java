package dev.agentharness.core;

import dev.agentharness.core.error.StepFailedException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs the branches of one {@code parallel} call. A branch that must wait unwinds and gives up its thread; when what it
 * waits for arrives, it is run again and replays up to that point.
 */
final class Branches<T> {
    /** How often to look for mail and due timers while some branches wait and others work. */
    private static final long LOOK_MILLIS = 20;

    private record Ended<T>(
            int index, @Nullable T value, @Nullable Throwable thrown) {}

    private final Execution execution;
    private final List<RunContext.Body<T>> bodies;
    private final List<StepNode> nodes;
    private final @Nullable TimeLimit limit;
    private final Deque<Integer> ready = new ArrayDeque<>();
    private final Map<Integer, Signal> waiting = new TreeMap<>();
    private final Map<Integer, Throwable> failures = new TreeMap<>();
    private final List<@Nullable T> results;
    private final BlockingQueue<Ended<T>> ended = new LinkedBlockingQueue<>();
    private int running;
    private boolean cutShort;
    private long nextLook;

    Branches(Execution execution, StepNode node, List<RunContext.Body<T>> bodies, @Nullable TimeLimit limit) {
        this.limit = limit;
        this.execution = execution;
        this.bodies = List.copyOf(bodies);
        this.nodes = IntStream.range(0, bodies.size())
                .mapToObj(i -> node.child(Names.branch(i)))
                .toList();
        this.results = new ArrayList<>(Collections.nCopies(bodies.size(), null));
        IntStream.range(0, bodies.size()).forEach(ready::add);
    }

    List<T> run(int maxAtOnce) {
        // The branches' time counts, and not this thread's wait for them.
        countWorker(-1);
        try {
            return supervise(maxAtOnce);
        } finally {
            countWorker(1);
        }
    }

    private void countWorker(int change) {
        if (limit != null) {
            limit.count(change);
        }
    }

    private List<T> supervise(int maxAtOnce) {
        Ambient ambient = Ambient.capture(execution.engine.carriers);
        while (true) {
            wakeWaiting();
            while (running < maxAtOnce && !ready.isEmpty() && !execution.isStopping()) {
                start(ready.remove(), ambient);
            }
            if (running == 0) {
                return outcome();
            }
            awaitOne();
        }
    }

    private void start(int index, Ambient ambient) {
        running++;
        Runnable branch = () -> {
            Ended<T> end;
            countWorker(1);
            try {
                end = new Ended<>(
                        index,
                        ambient.call(
                                () -> new Scope(execution, nodes.get(index), limit).execute(bodies.get(index)::run)),
                        null);
            } catch (Throwable thrown) {
                end = new Ended<>(index, null, thrown);
            }
            countWorker(-1);
            ended.add(end);
        };
        try {
            execution.engine.executor.execute(branch);
        } catch (OutOfMemoryError noThread) {
            branch.run();
        }
    }

    private void awaitOne() {
        Ended<T> branch;
        try {
            branch = waiting.isEmpty() ? ended.take() : ended.poll(LOOK_MILLIS, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            execution.noticeInterrupt(e);
            return;
        }
        if (branch == null) {
            return;
        }
        running--;
        if (branch.thrown() instanceof Signal signal) {
            cutShort |= signal.isStop();
            waiting.put(branch.index(), signal);
        } else if (branch.thrown() != null) {
            failures.put(branch.index(), branch.thrown());
        } else {
            results.set(branch.index(), branch.value());
        }
    }

    private void wakeWaiting() {
        if (waiting.isEmpty() || (running > 0 && System.nanoTime() - nextLook < 0)) {
            return;
        }
        nextLook = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(LOOK_MILLIS);
        long now = execution.engine.clock.millis();
        waiting.entrySet()
                .removeIf(branch -> execution.inbox.ends(branch.getValue(), now) && ready.add(branch.getKey()));
    }

    private List<T> outcome() {
        if (cutShort || !ready.isEmpty()) {
            throw Signal.stop();
        }
        if (!waiting.isEmpty()) {
            throw Signal.waitFor(waiting.values().stream()
                    .flatMap(signal -> signal.waits.stream())
                    .toList());
        }
        RuntimeException first = null;
        for (Map.Entry<Integer, Throwable> branch : failures.entrySet()) {
            String path = nodes.get(branch.getKey()).path;
            RuntimeException failure = branch.getValue() instanceof StepFailedException failed
                    ? failed
                    : Failure.of(branch.getValue(), path).thrownAt(path, branch.getValue());
            if (first == null) {
                first = failure;
            } else if (failure != first) {
                first.addSuppressed(failure);
            }
        }
        if (first != null) {
            throw first;
        }
        return Collections.unmodifiableList(results);
    }
}
