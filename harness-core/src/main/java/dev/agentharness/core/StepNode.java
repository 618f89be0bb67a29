package dev.agentharness.core;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.agentharness.core.event.EventType;
import dev.agentharness.core.store.Entry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

    @Nullable
    Entry intent;

    @Nullable
    Entry wait;

    @Nullable
    Entry result;

    int retries;
    long retryAt;

    /** Whether a replay may pass this step by: it was recorded on a way that a retry need not take again. */
    boolean optional;

    /** The pass through the parent scope that last reached this node. */
    @Nullable
    Object visitor;

    private StepNode(@Nullable StepNode parent, String name) {
        this.parent = parent;
        this.name = name;
        this.path = parent == null || parent.parent == null ? name : parent.path + "/" + name;
        this.depth = parent == null ? 0 : parent.depth + 1;
    }

    static StepNode root() {
        return new StepNode(null, "");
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
        switch (entry.type()) {
            case WRITE_STARTED -> {
                signature = entry;
                intent = entry;
                wait = null;
            }
            case WRITE_ABANDONED -> forget();
            case OUTCOME_UNKNOWN -> wait = entry;
            case ASKED, TIMER_SET, BRANCHED -> {
                signature = entry;
                wait = entry;
            }
            case STEP_DONE, STEP_FAILED, SCOPE_FAILED, SCOPE_DONE -> {
                signature = requireNonNullElse(signature, entry);
                result = entry;
                if (entry.type() == EventType.SCOPE_DONE) {
                    children = null;
                    byName = null;
                }
            }
            case RETRY_SCHEDULED -> {
                Notes.Outcome note = Notes.read(entry, Notes.Outcome.class);
                retries++;
                retryAt = requireNonNull(note.until());
                reopenInside(requireNonNull(note.failure()).causes());
                makeAllOptional();
            }
            default -> throw new IllegalStateException("Not an entry of a step: " + entry.type());
        }
    }

    @Nullable
    Failure failure() {
        return result == null || result.type() == EventType.STEP_DONE || result.type() == EventType.SCOPE_DONE
                ? null
                : Notes.read(result, Notes.Outcome.class).failure();
    }

    /** Forgets the failures that made this scope fail, so that those steps run again. */
    void reopenInside(List<String> causes) {
        if (causes.isEmpty() && !children().isEmpty()) {
            // The flow threw an exception of its own, with no cause. A failure just before it is the likely reason.
            children().get(children().size() - 1).reopen(this);
        }
        String prefix = parent == null ? "" : path + "/";
        for (String cause : causes) {
            StepNode node = cause.startsWith(prefix) ? this : null;
            for (String segment :
                    cause.substring(node == null ? 0 : prefix.length()).split("/", -1)) {
                node = node == null ? null : node.find(segment);
            }
            if (node != null) {
                node.reopen(this);
            }
        }
    }

    private void reopen(StepNode within) {
        // Branches record no failure of their own.
        if (Names.isBranch(name) && !children().isEmpty()) {
            children().get(children().size() - 1).reopen(within);
        } else if (wait != null && wait.type() == EventType.BRANCHED) {
            children().forEach(branch -> branch.reopen(within));
        }
        Failure failure = failure();
        if (failure == null || failure.permanent()) {
            return;
        }
        forget();
        reopenInside(failure.causes());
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
        retryAt = 0;
    }

    void makeAllOptional() {
        for (StepNode child : children()) {
            child.optional = true;
            child.makeAllOptional();
        }
    }

    /** A write, here or inside, that has started and has no outcome. */
    Optional<StepNode> openWrite() {
        return intent != null && result == null
                ? Optional.of(this)
                : children().stream()
                        .flatMap(child -> child.openWrite().stream())
                        .findFirst();
    }
}
