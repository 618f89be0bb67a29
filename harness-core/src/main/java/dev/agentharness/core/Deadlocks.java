package dev.agentharness.core;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.error.StoreException;
import dev.agentharness.core.store.LetterStore;
import dev.agentharness.core.store.RunQuery;
import dev.agentharness.core.store.StoredLetter;
import dev.agentharness.core.store.StoredRun;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Looks for runs that wait for each other's replies. A run is stuck if it waits for nothing but replies, and whoever
 * could give each of them is stuck too: the member that took the request, or else every member of its role.
 */
final class Deadlocks {
    private static final Logger log = LoggerFactory.getLogger(Deadlocks.class);
    private static final int MOST_MEMBERS = 1_000;

    /** A run's first request, and one of the runs that could reply to it. */
    private record Wait(StoredRun run, StoredLetter request, StoredRun holder) {}

    private final Engine engine;
    private final Map<String, Wait> stuck = new HashMap<>();
    private final Map<String, List<StoredRun>> members = new HashMap<>();

    private Deadlocks(Engine engine) {
        this.engine = engine;
    }

    /** A cycle is closed by a run that starts to wait, or by the end of a member that others counted on. */
    static void checkAfter(Engine engine, StoredRun run, Ending ending) {
        if (ending.note().replies() != null) {
            check(engine, run, search -> engine.store.get(run.uid()));
        } else if (ending.dueAt() == null) {
            checkAfterLeaving(engine, run);
        }
    }

    static void checkAfterLeaving(Engine engine, StoredRun member) {
        check(
                engine,
                member,
                search ->
                        search.members(member.tenant(), member.flow()).stream().findFirst());
    }

    private static void check(Engine engine, StoredRun run, Function<Deadlocks, Optional<StoredRun>> start) {
        try {
            Deadlocks search = new Deadlocks(engine);
            start.apply(search).ifPresent(search::from);
        } catch (StoreException e) {
            log.warn("Could not look for a deadlock around run \"{}\": {}", run.id(), e.getMessage());
        }
    }

    private void from(StoredRun start) {
        for (Deque<StoredRun> open = new ArrayDeque<>(List.of(start)); !open.isEmpty(); ) {
            StoredRun run = open.pop();
            if (!stuck.containsKey(run.uid()) && !follow(run, open)) {
                return;
            }
        }
        // The runs were read one after another. They were stuck together only if none has moved since.
        if (stuck.values().stream()
                .allMatch(wait -> engine.store.get(wait.run().uid()).equals(Optional.of(wait.run())))) {
            report(cycleFrom(start));
        }
    }

    /** Returns false if the run may get on without the others. */
    private boolean follow(StoredRun run, Deque<StoredRun> open) {
        List<Long> replies = !run.status().equals(RunStatus.WAITING.name())
                ? null
                : engine.store.entries(run.uid(), run.restSequence() - 1, 1).stream()
                        .findFirst()
                        .map(entry -> Notes.read(entry, Notes.Rest.class).replies())
                        .orElse(null);
        if (replies == null) {
            return false;
        }
        for (long target : replies) {
            StoredLetter request = engine.store
                    .letters()
                    .letter(Uids.requestId(run.uid(), target))
                    .orElse(null);
            List<StoredRun> holders = request == null
                    ? List.of()
                    : request.taker() == null
                            ? members(run.tenant(), request.role())
                            : engine.store.get(request.taker()).stream().toList();
            if (request == null || holders.isEmpty()) {
                return false;
            }
            stuck.putIfAbsent(run.uid(), new Wait(run, request, holders.get(0)));
            holders.stream().filter(holder -> !stuck.containsKey(holder.uid())).forEach(open::push);
        }
        return true;
    }

    /** The role's members if all of them wait; otherwise none. */
    private List<StoredRun> members(String tenant, String role) {
        return members.computeIfAbsent(role, any -> {
            // Twice, so that a member that starts to wait between the questions is not overlooked.
            List<StoredRun> waiting = list(tenant, role, RunStatus.WAITING, MOST_MEMBERS);
            boolean allWait = !waiting.isEmpty()
                    && waiting.size() < MOST_MEMBERS
                    && list(tenant, role, RunStatus.RUNNING, 1).isEmpty()
                    && list(tenant, role, RunStatus.PAUSED, 1).isEmpty()
                    && waiting.equals(list(tenant, role, RunStatus.WAITING, MOST_MEMBERS));
            return allWait ? waiting : List.of();
        });
    }

    private List<StoredRun> list(String tenant, String flow, RunStatus status, int limit) {
        return engine.store.list(new RunQuery(tenant, null, flow, status.name(), null, null, limit));
    }

    private List<Wait> cycleFrom(StoredRun start) {
        List<Wait> path = new ArrayList<>();
        Wait wait = requireNonNull(stuck.get(start.uid()));
        while (!path.contains(wait)) {
            path.add(wait);
            wait = requireNonNull(stuck.get(wait.holder().uid()));
        }
        return path.subList(path.indexOf(wait), path.size());
    }

    /** Fails one request. Every process that sees this cycle picks the same, and one that nobody took if there is one. */
    private void report(List<Wait> cycle) {
        Wait victim = Collections.min(
                cycle,
                Comparator.comparing((Wait wait) -> wait.request().wasTaken())
                        .thenComparing(wait -> wait.request().id()));
        String id = victim.request().id();
        Failure failure = Failure.of(
                Mailbox.DEADLOCK,
                "These runs wait for each other: "
                        + cycle.stream()
                                .map(wait -> "\"" + wait.run().id() + "\" ("
                                        + wait.run().flow() + ") for \""
                                        + wait.holder().id() + "\" ("
                                        + wait.holder().flow() + ")")
                                .collect(Collectors.joining(", "))
                        + ".",
                "");
        LetterStore letters = engine.store.letters();
        letters.withdrawLetter(id);
        // If a new member took it just now, the cycle is broken already.
        if (victim.request().wasTaken()
                || letters.letter(id).filter(StoredLetter::wasTaken).isEmpty()) {
            new PostOffice(engine).answer(id, null, victim.request().wasTaken() ? failure.forGood() : failure, "");
        }
    }
}
