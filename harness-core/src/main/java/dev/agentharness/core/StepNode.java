package dev.agentharness.core;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.agentharness.core.event.EventType;
import dev.agentharness.core.store.Entry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the journal says about one step or scope, and about those inside it. Loading a journal and executing a run build
 * the same tree, through {@link #apply}. A node is only touched by the thread that executes its branch.
 */
final class StepNode {
    final @Nullable StepNode parent;
    final String name;
    final String path;
    final int depth;

    private @Nullable List<StepNode> children;
    private @Nullable Map<String, StepNode> byName;

    /** The entry whose label and arguments a replay must match. */
    @Nullable
    Entry signature;

    /** The latest of a write's intents. */
    @Nullable
    Entry intent;

    /** The position of the first of them, to which replies are bound. */
    long target;

    @Nullable
    Entry wait;

    @Nullable
    Entry result;

    int retries;
    long retryAt;

    /** The time spent under limits, over all attempts. */
    long workedNanos;

    /** What was stored here and, once this has ended, inside. */
    long bytes;

    /** Whether a replay may pass this step by: it was recorded on a way that a retry need not take again. */
    boolean optional;

    /** Whether a write was done here or inside. */
    boolean wrote;

    /** Whether a person was asked something here or inside. */
    boolean asked;

    /** The pass through the parent scope that last reached this node. */
    @Nullable
    Object visitor;

    private StepNode(@Nullable StepNode parent, String name) {
        this.parent = parent;
        this.name = name;
        this.path = parent == null ? name : parent.pathOf(name);
        this.depth = parent == null ? 0 : parent.depth + 1;
    }

    static StepNode root() {
        return new StepNode(null, "");
    }

    String pathOf(String segment) {
        return parent == null ? segment : path + "/" + segment;
    }

    /** In the order in which they began. */
    List<StepNode> children() {
        return children == null ? List.of() : children;
    }

    @Nullable
    StepNode find(String segment) {
        return byName == null ? null : byName.get(segment);
    }

    StepNode child(String segment) {
        if (children == null || byName == null) {
            children = new ArrayList<>();
            byName = new HashMap<>();
        }
        StepNode child = byName.get(segment);
        if (child == null) {
            child = new StepNode(this, segment);
            byName.put(segment, child);
            children.add(child);
        }
        return child;
    }

    void apply(Entry entry) {
        bytes += entry.payloadBytes();
        switch (entry.type()) {
            case WRITE_STARTED -> {
                signature = intent == null ? entry : signature;
                target = intent == null ? entry.sequence() : target;
                intent = entry;
                wait = null;
            }
            case WRITE_ABANDONED -> forget();
            case OUTCOME_UNKNOWN -> wait = entry;
            case ASKED, TIMER_SET, BRANCHED -> {
                signature = entry;
                wait = entry;
                if (entry.type() == EventType.ASKED && entry.label().equals(Waits.ASK)) {
                    withAncestors().forEach(node -> node.asked = true);
                }
            }
            case STEP_DONE, STEP_FAILED, SCOPE_FAILED, SCOPE_DONE -> {
                signature = requireNonNullElse(signature, entry);
                result = entry;
                if ((intent != null || entry.label().equals(ScopeMailbox.WRITING_REQUEST)) && isDoneWrite(entry)) {
                    withAncestors().forEach(node -> node.wrote = true);
                }
                if (entry.detail() != null
                        && (entry.type() == EventType.SCOPE_DONE || entry.type() == EventType.SCOPE_FAILED)) {
                    worked(Notes.read(entry, Notes.Outcome.class));
                }
                if (entry.type() == EventType.SCOPE_DONE) {
                    children().forEach(child -> bytes += child.bytes);
                    children = null;
                    byName = null;
                }
            }
            case RETRY_SCHEDULED -> {
                Notes.Outcome note = Notes.read(entry, Notes.Outcome.class);
                retries++;
                worked(note);
                retryAt = requireNonNull(note.until());
                reopenInside(requireNonNull(note.failure()), true);
                // Whatever else changes, a write that was done under another name must not be done again.
                makeOptional(node -> !node.wrote);
            }
            default -> throw new IllegalStateException("Not an entry of a step: " + entry.type());
        }
    }

    private void worked(Notes.Outcome note) {
        workedNanos = Math.max(workedNanos, TimeUnit.MILLISECONDS.toNanos(requireNonNullElse(note.millis(), 0L)));
    }

    private Stream<StepNode> withAncestors() {
        return Stream.iterate(this, Objects::nonNull, node -> node.parent);
    }

    @Nullable
    Failure failure() {
        return result == null || result.type() == EventType.STEP_DONE || result.type() == EventType.SCOPE_DONE
                ? null
                : Notes.read(result, Notes.Outcome.class).failure();
    }

    /** Whether the entry that ends a write says that it happened, or may have. */
    static boolean isDoneWrite(Entry result) {
        Failure failure = failureIn(result);
        return failure == null || failure.permanent();
    }

    /** A step that returned a value may also have one: the refusal that the value stands for. */
    private static @Nullable Failure failureIn(@Nullable Entry result) {
        return result == null || result.detail() == null
                ? null
                : Notes.read(result, Notes.Outcome.class).failure();
    }

    /**
     * Forgets the failures that made this scope fail, so that those steps run again.
     *
     * @param automatic true for a retry, which leaves alone refusals and what a lower layer has already retried
     */
    void reopenInside(Failure failure, boolean automatic) {
        if (failure.unexplained()) {
            reopenLast(this, automatic);
        }
        String prefix = pathOf("");
        for (String cause : failure.causes()) {
            StepNode node = cause.startsWith(prefix) ? this : null;
            for (String segment :
                    cause.substring(node == null ? 0 : prefix.length()).split("/", -1)) {
                node = node == null ? null : node.find(segment);
            }
            if (node != null) {
                node.reopen(this, automatic);
            }
        }
    }

    /** When code throws an exception of its own with no cause, a failure just before it is the likely reason. */
    private void reopenLast(StepNode within, boolean automatic) {
        if (!children().isEmpty()) {
            children().get(children().size() - 1).reopen(within, automatic);
        }
    }

    private void reopen(StepNode within, boolean automatic) {
        Failure failure = failureIn(result);
        // A branch records no failure of its own.
        if (Names.isBranch(name)) {
            reopenLast(within, automatic);
        }
        if (failure == null || failure.permanent() || (automatic && !failure.retryable())) {
            return;
        }
        forget();
        reopenInside(failure, automatic);
        // What ran after the failure, such as a catch block, need not run after a success.
        for (StepNode node = this; node != within && node.parent != null; node = node.parent) {
            List<StepNode> siblings = node.parent.children();
            siblings.subList(siblings.indexOf(node) + 1, siblings.size()).forEach(later -> later.optional = true);
        }
    }

    private void forget() {
        signature = null;
        intent = null;
        wait = null;
        result = null;
        retries = 0;
        workedNanos = 0;
        retryAt = 0;
    }

    void makeOptional(Predicate<StepNode> which) {
        for (StepNode child : children()) {
            child.optional |= which.test(child);
            child.makeOptional(which);
        }
    }

    /** A write, here or inside, that has started and has no outcome. */
    Optional<StepNode> openWrite() {
        boolean started = intent != null || (wait != null && wait.label().equals(ScopeMailbox.WRITING_REQUEST));
        return started && result == null
                ? Optional.of(this)
                : children().stream()
                        .flatMap(child -> child.openWrite().stream())
                        .findFirst();
    }
}
