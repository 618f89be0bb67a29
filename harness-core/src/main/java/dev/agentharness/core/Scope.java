package dev.agentharness.core;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.journal.Draft;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.core.store.Entry;
import dev.agentharness.core.store.StoredRequest;
import dev.agentharness.core.telemetry.Activity;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One pass through a flow, a node or a branch: matches its calls to the journal and hands each to its verb. */
final class Scope implements RunContext {
    /** As {@link RunContext.Body}, for callers that need more than the public verbs. */
    interface Code<T> {
        T run(Scope scope) throws Exception;
    }

    final Execution execution;
    final StepNode node;
    final Timing timing;

    private final Thread thread = Thread.currentThread();
    private boolean available;
    private int cursor;
    private @Nullable StepNode latest;
    private @Nullable Signal raised;

    Scope(Execution execution, StepNode node, @Nullable TimeLimit limit) {
        this.timing = new Timing(execution, node, limit);
        this.execution = execution;
        this.node = node;
    }

    /** Runs the scope's code. A signal that was raised inside comes out, whatever the code did with it. */
    <T> T execute(Code<T> code) throws Exception {
        T value;
        available = true;
        try {
            value = timing.watch(() -> code.run(this));
        } catch (Throwable thrown) {
            execution.noticeInterrupt(thrown);
            rethrowSignal();
            // What fails while a run is stopping may be failing because of that, so it is not held against the run.
            checkRunning();
            checkNoWriteLeftOpen();
            throw thrown;
        } finally {
            available = false;
        }
        rethrowSignal();
        StepNode missed = nextRequired();
        if (missed != null) {
            throw changedCode(missed.path, "\"" + missed.path + "\" was recorded, but the code now ends without it");
        }
        checkNoWriteLeftOpen();
        return value;
    }

    @Override
    public <T> T step(Step<T> step, Step.Body<T> body) {
        Arguments arguments = Arguments.of(step.arguments, execution.engine.limits);
        return visit(step.name, step.label, arguments, child -> {
            if (isSettled(child, step.label)) {
                return replay(child, step.type);
            }
            try (Activity activity = execution.tracing.start(child.path, step.label)) {
                Leaf<T> leaf = new Leaf<>(this, child, step, body, arguments, activity);
                return step.effect == Effect.READ_ONLY && child.intent == null ? leaf.read() : new Write<>(leaf).run();
            }
        });
    }

    @Override
    public <I, O> O call(String name, Flow<I, O> flow, I input) {
        return scope(
                name,
                "flow:" + flow.name(),
                flow.outputType(),
                RetryPolicy.none(),
                run -> flow.run(copy(flow.inputType(), input), run));
    }

    /** A finished call is not run on replay, so what it does to its input must not reach the caller. */
    private <I> I copy(JsonType<I> type, I input) {
        return type.validate(type.reread(input, execution.engine.limits.encode("The input", type, input)));
    }

    @Override
    public <T> T scope(String name, String label, JsonType<T> type, RetryPolicy retry, Body<T> body) {
        String stored = Names.label(label);
        execution.engine.limits.checkDepth("The flow", node.depth + 1);
        return visit(
                name,
                stored,
                Arguments.NONE,
                child -> child.result != null
                        ? replay(child, type)
                        : new ChildScope<>(this, child, stored, type).run(retry, body));
    }

    @Override
    public <T> List<T> parallel(String name, int maxAtOnce, List<Body<T>> branches) {
        if (maxAtOnce < 1) {
            throw new IllegalArgumentException("maxAtOnce must be at least 1, not " + maxAtOnce);
        }
        execution.engine.limits.checkDepth("The flow", node.depth + 1);
        Arguments count = Arguments.of(branches.size(), execution.engine.limits);
        return visit(name, "parallel", count, child -> {
            if (child.signature == null) {
                record(child, new Draft(EventType.BRANCHED, child.path, "parallel", count.json(), null, null));
            }
            return new Branches<>(execution, child, branches, timing.limit()).run(maxAtOnce);
        });
    }

    @Override
    public <T> T ask(String name, Object question, JsonType<T> answer, Duration expiry) {
        Arguments arguments = Arguments.of(requireNonNull(question, "question"), execution.engine.limits);
        return visit(
                name,
                Waits.ASK,
                arguments,
                child -> isSettled(child, Waits.ASK)
                        ? replay(child, answer)
                        : new Waits(this, child, Waits.ASK).ask(arguments, answer, expiry));
    }

    @Override
    public void sleep(String name, Duration duration) {
        visit(
                name,
                Waits.SLEEP,
                Arguments.NONE,
                child -> isSettled(child, Waits.SLEEP)
                        ? requireNonNull(child.result)
                        : new Waits(this, child, Waits.SLEEP).sleep(duration));
    }

    <T> T visit(String name, String label, Arguments arguments, Function<StepNode, T> verb) {
        checkUsable();
        String segment = Names.segment(name);
        boolean isNew = node.find(segment) == null;
        if (isNew) {
            timing.check(null);
        }
        StepNode child = enter(segment);
        Entry recorded = child.signature;
        if (recorded != null && !(recorded.label().equals(label) && arguments.match(recorded.arguments()))) {
            throw changedCode(
                    child.path,
                    "\"" + child.path + "\" was recorded as "
                            + Arguments.describe(recorded.label(), recorded.arguments()) + " but is now "
                            + Arguments.describe(label, arguments.json()));
        }
        available = false;
        timing.disarm();
        try {
            if (isNew && execution.engine.replayOnly) {
                throw endOfRecord(child, label);
            }
            return verb.apply(child);
        } catch (Signal signal) {
            raised = signal;
            throw signal;
        } finally {
            available = true;
            timing.armAfter(child);
        }
    }

    boolean isSettled(StepNode step, String label) {
        if (step.result == null && execution.engine.replayOnly) {
            throw endOfRecord(step, label);
        }
        return step.result != null;
    }

    private static Signal endOfRecord(StepNode step, String label) {
        Reason reason = Reason.of(
                Reason.Kind.IN_PROGRESS, step.path, "\"" + step.path + "\" (" + label + ") has no recorded result.");
        return Signal.waitFor(List.of(new Signal.Wait(reason, 0, Notes.NEVER)));
    }

    private StepNode enter(String segment) {
        StepNode child = node.find(segment);
        if (child != null && child.visitor == this) {
            throw new HarnessException(
                    "DUPLICATE_STEP",
                    "The name \"" + child.path + "\" is used twice. Give each step in a scope its own name, such as \""
                            + segment + "-2\".");
        }
        StepNode expected = nextRequired();
        if (expected != null && child != expected && (child == null || !child.optional)) {
            throw changedCode(
                    expected.path,
                    "the next step was recorded as \"" + expected.path + "\" but is now \"" + segment + "\"");
        }
        latest = node.child(segment);
        latest.visitor = this;
        return latest;
    }

    private @Nullable StepNode nextRequired() {
        List<StepNode> children = node.children();
        while (cursor < children.size() && (children.get(cursor).optional || children.get(cursor).visitor == this)) {
            cursor++;
        }
        return cursor < children.size() ? children.get(cursor) : null;
    }

    private void checkNoWriteLeftOpen() {
        for (StepNode child : node.children()) {
            StepNode open = child.visitor == this ? null : child.openWrite().orElse(null);
            if (open != null) {
                throw changedCode(
                        open.path, "the write \"" + open.path + "\" has started, but the code does not reach it");
            }
        }
    }

    void checkUsable() {
        if (Thread.currentThread() != thread) {
            throw new HarnessException(
                    "WRONG_CONTEXT",
                    "A RunContext belongs to the thread that received it. Use run.parallel(...), and in each branch the context that the branch is given.");
        }
        rethrowSignal();
        if (!available) {
            throw new HarnessException(
                    "WRONG_CONTEXT",
                    "This RunContext is busy or has ended. A step cannot contain steps, and a called flow or a scope must use the context that it is given.");
        }
        checkRunning();
    }

    private void rethrowSignal() {
        if (raised != null) {
            throw raised;
        }
    }

    void checkRunning() {
        if (execution.isStopping()) {
            throw raise(Signal.stop());
        }
    }

    private Signal raise(Signal signal) {
        raised = signal;
        return signal;
    }

    Signal changedCode(String path, String difference) {
        execution.stop(Stop.pause(Reason.of(
                Reason.Kind.CHANGED_CODE,
                path,
                "The code does not match the journal: " + difference
                        + ". Restore the code and resume, or start a new run.")));
        return raise(Signal.stop());
    }

    <T> T replay(StepNode child, JsonType<T> type) {
        Failure failure = child.failure();
        if (failure != null) {
            throw failure.thrownAt(child.path, null);
        }
        return decode(type, requireNonNull(child.result));
    }

    <T> T decode(JsonType<T> type, Entry entry) {
        try {
            return type.decode(requireNonNull(entry.value()));
        } catch (HarnessException e) {
            throw changedCode(
                    entry.path(),
                    (entry.path().isEmpty() ? "the input" : "the result of \"" + entry.path() + "\"")
                            + " does not fit its type: " + e.getMessage());
        }
    }

    Entry record(StepNode child, Draft draft) {
        return record(child, draft, null, null);
    }

    Entry record(StepNode child, Draft draft, @Nullable Function<Entry, StoredRequest> opens, @Nullable String closes) {
        Entry entry = execution.journal.append(draft, opens, closes);

        child.apply(entry);
        return entry;
    }

    /** For a store call in mid-flow, whose failure must end ownership rather than look like the flow's own. */
    <T> T usingStore(Supplier<T> call) {
        try {
            return call.get();
        } catch (RuntimeException e) {
            execution.journal.lose(e);
            throw raise(Signal.stop());
        }
    }

    @Nullable
    StepNode latest() {
        return latest;
    }

    void skipPast(StepNode child) {
        cursor = node.children().indexOf(child) + 1;
    }

    @Override
    public boolean isRecorded(String name) {
        checkUsable();
        StepNode child = node.find(Names.segment(name));
        return child != null && (child.signature != null || !child.children().isEmpty());
    }

    @Override
    public Spend spend() {
        return execution.meter.spend();
    }

    @Override
    public Bounds bounds() {
        return execution.meter.bounds;
    }

    @Override
    public boolean hasWritten(String name) {
        checkUsable();
        StepNode child = node.find(Names.segment(name));
        return child != null && child.wrote;
    }

    @Override
    public boolean hasAsked(String name) {
        checkUsable();
        StepNode child = node.find(Names.segment(name));
        return child != null && child.asked;
    }

    @Override
    public Optional<Conversation> conversation() {
        return Optional.ofNullable(execution.history.start.conversation())
                .filter(id -> node.parent == null)
                .map(id -> new RunConversation(this, id));
    }

    @Override
    public String pathOf(String name) {
        return node.pathOf(Names.segment(name));
    }

    @Override
    public boolean isReplaying() {
        checkUsable();
        return nextRequired() != null;
    }

    @Override
    public Mailbox mailbox() {
        execution.history.usedMailbox = true;
        return new ScopeMailbox(this);
    }

    @Override
    public Checkpoints checkpoints() {
        return new ScopeCheckpoints(this);
    }

    @Override
    public String runId() {
        return execution.run.id();
    }

    @Override
    public Caller caller() {
        return execution.history.start.caller();
    }

    @Override
    public Optional<String> option(String name) {
        return Optional.ofNullable(execution.history.start.options().get(name));
    }

    @Override
    public String path() {
        return node.path;
    }
}
