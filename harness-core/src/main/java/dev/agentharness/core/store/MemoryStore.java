package dev.agentharness.core.store;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.stats.Figure;
import dev.agentharness.core.stats.FigureFilter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The store on the heap. One lock guards all of it; no method does more under it than a few map operations. */
final class MemoryStore implements RunStore {
    private record Name(String tenant, String id) {}

    private record Filed(long time, List<Figure> figures) {}

    private static final class Run {
        final StoredRun created;
        final List<Entry> entries = new ArrayList<>();
        final List<byte[]> inbox = new ArrayList<>();
        final Map<String, Snapshot> snapshots = new HashMap<>();
        final Map<String, StoredRequest> requests = new LinkedHashMap<>();
        final List<Filed> figures = new ArrayList<>(1);
        String status = StoredRun.RUNNING;

        @Nullable
        String owner;

        long epoch;

        @Nullable
        Long dueAt;

        boolean finished;
        long restSequence;
        int mailRead;
        long updatedAt;

        Run(StoredRun created) {
            this.created = created;
            this.updatedAt = created.updatedAt();
        }

        StoredRun row() {
            return new StoredRun(
                    created.uid(),
                    created.tenant(),
                    created.id(),
                    created.flow(),
                    status,
                    owner,
                    epoch,
                    dueAt,
                    finished,
                    restSequence,
                    inbox.size(),
                    mailRead,
                    created.createdAt(),
                    updatedAt,
                    created.conversation());
        }
    }

    private final Map<String, Run> byUid = new HashMap<>();
    private final Map<Name, Run> byName = new HashMap<>();
    private final Map<String, Run> byRequest = new HashMap<>();
    private final Map<Name, Run> openTurns = new HashMap<>();
    private final Map<Name, List<byte[]>> turns = new HashMap<>();
    private final Set<Run> owned = new HashSet<>();
    private final NavigableSet<Run> due = new TreeSet<>(
            Comparator.comparingLong((Run run) -> requireNonNull(run.dueAt)).thenComparing(run -> run.created.uid()));
    private final Set<String> alive = new HashSet<>();
    private final MemoryLetters letters = new MemoryLetters(this);
    private long owners;

    @Override
    public boolean durable() {
        return false;
    }

    @Override
    public synchronized String register() {
        String owner = "memory-" + ++owners;
        alive.add(owner);
        return owner;
    }

    @Override
    public synchronized void retire(String owner) {
        alive.remove(owner);
    }

    @Override
    public synchronized boolean hasEnded(String owner) {
        return !alive.contains(owner);
    }

    @Override
    public synchronized void reap(String self) {
        owned.stream()
                .filter(run -> !self.equals(run.owner) && !alive.contains(run.owner))
                .toList()
                .forEach(run -> handOver(run, null, run.dueAt));
    }

    @Override
    public synchronized boolean[] commit(List<Commit> commits) {
        boolean[] applied = new boolean[commits.size()];
        for (int i = 0; i < applied.length; i++) {
            applied[i] = apply(commits.get(i));
        }
        return applied;
    }

    private boolean apply(Commit commit) {
        if (commit.created() != null) {
            create(commit.created());
        }
        Run run = byUid.get(commit.uid());
        if (run == null || run.epoch != commit.epoch() || run.inbox.size() > commit.mailSeen()) {
            return false;
        }
        run.entries.addAll(commit.entries());
        for (StoredRequest request : commit.opened()) {
            run.requests.put(request.id(), request);
            byRequest.put(request.id(), run);
        }
        commit.closed().forEach(id -> close(run, id));
        commit.snapshots().forEach(snapshot -> run.snapshots.put(snapshot.path(), snapshot));
        Commit.Release release = commit.release();
        if (release != null) {
            handOver(run, null, release.dueAt());
            run.status = release.status();
            run.finished = release.finished();
            run.restSequence = commit.last().sequence();
            run.updatedAt = commit.last().time();
            run.mailRead = commit.mailSeen();
            run.figures.add(new Filed(run.updatedAt, release.figures()));
            if (run.finished) {
                run.requests.keySet().forEach(byRequest::remove);
                run.requests.clear();
                run.snapshots.clear();
                leaveConversation(run);
            }
            Commit.Turn turn = release.turn();
            if (turn != null) {
                turns.computeIfAbsent(new Name(turn.tenant(), turn.conversation()), name -> new ArrayList<>())
                        .add(turn.payload());
            }
        }
        return true;
    }

    private void create(StoredRun row) {
        Run run = new Run(row);
        Name conversation = row.conversation() == null ? null : new Name(row.tenant(), row.conversation());
        if (!openTurns.containsKey(conversation) && byName.putIfAbsent(new Name(row.tenant(), row.id()), run) == null) {
            if (conversation != null) {
                openTurns.put(conversation, run);
            }
            byUid.put(row.uid(), run);
            handOver(run, row.owner(), row.dueAt());
            run.epoch = row.epoch();
        }
    }

    private void leaveConversation(Run run) {
        if (run.created.conversation() != null) {
            openTurns.remove(new Name(run.created.tenant(), run.created.conversation()), run);
        }
    }

    private void handOver(Run run, @Nullable String owner, @Nullable Long dueAt) {
        unindex(run);
        run.owner = owner;
        run.dueAt = dueAt;
        run.epoch++;
        if (owner != null) {
            run.status = StoredRun.RUNNING;
            owned.add(run);
        } else if (dueAt != null) {
            due.add(run);
        }
    }

    private void unindex(Run run) {
        if (run.owner != null) {
            owned.remove(run);
        } else if (run.dueAt != null) {
            due.remove(run);
        }
    }

    @Override
    public synchronized Optional<StoredRun> find(String tenant, String id) {
        return Optional.ofNullable(byName.get(new Name(tenant, id))).map(Run::row);
    }

    @Override
    public synchronized Optional<StoredRun> get(String uid) {
        return run(uid).map(Run::row);
    }

    private Optional<Run> run(String uid) {
        return Optional.ofNullable(byUid.get(uid));
    }

    @Override
    public List<StoredRun> list(RunQuery query) {
        List<StoredRun> matching;
        synchronized (this) {
            matching =
                    byUid.values().stream().map(Run::row).filter(query::matches).toList();
        }
        return matching.stream()
                .sorted(Comparator.comparing(StoredRun::uid).reversed())
                .limit(query.limit())
                .toList();
    }

    @Override
    public synchronized Optional<StoredRun> claim(String uid, long epoch, String owner) {
        return run(uid).filter(run -> run.owner == null && run.epoch == epoch).map(run -> claim(run, owner));
    }

    private StoredRun claim(Run run, String owner) {
        handOver(run, owner, run.dueAt);
        return run.row();
    }

    @Override
    public synchronized List<StoredRun> claimDue(Set<String> flows, long now, int limit, String owner) {
        return dueRuns(flows, now, limit).stream().map(run -> claim(run, owner)).toList();
    }

    @Override
    public synchronized List<String> due(Set<String> flows, long now, int limit) {
        return dueRuns(flows, now, limit).stream().map(run -> run.created.uid()).toList();
    }

    private List<Run> dueRuns(Set<String> flows, long now, int limit) {
        return due.stream()
                .takeWhile(run -> requireNonNull(run.dueAt) <= now)
                .filter(run -> flows.contains(run.created.flow()))
                .limit(limit)
                .toList();
    }

    @Override
    public synchronized List<StoredRun> ownedBy(String owner) {
        return owned.stream()
                .filter(run -> owner.equals(run.owner))
                .map(Run::row)
                .toList();
    }

    @Override
    public synchronized void disown(String uid, long epoch, long dueAt) {
        run(uid).filter(run -> run.owner != null && run.epoch == epoch).ifPresent(run -> handOver(run, null, dueAt));
    }

    @Override
    public synchronized List<Entry> entries(String uid, long after, int limit) {
        return run(uid).map(run -> slice(run.entries, after, limit)).orElse(List.of());
    }

    private static <T> List<T> slice(List<T> all, long after, int limit) {
        int from = (int) Math.min(after, all.size());
        return List.copyOf(all.subList(from, from + Math.min(limit, all.size() - from)));
    }

    @Override
    public synchronized List<Snapshot> snapshots(String uid) {
        return run(uid).map(run -> List.copyOf(run.snapshots.values())).orElse(List.of());
    }

    @Override
    public synchronized void deleteSnapshots(String uid) {
        run(uid).ifPresent(run -> run.snapshots.clear());
    }

    @Override
    public synchronized boolean post(Mail mail) {
        Run run = byUid.get(mail.uid());
        if (run == null || run.finished) {
            return false;
        }
        boolean wasOpen = mail.closes() != null && close(run, mail.closes());
        if (mail.onlyIfOpen() && !wasOpen) {
            return false;
        }
        run.inbox.add(mail.payload());
        if (run.owner == null && run.dueAt != null) {
            due.remove(run);
            run.dueAt = Math.min(run.dueAt, mail.time());
            run.status = StoredRun.RUNNING;
            due.add(run);
        }
        return true;
    }

    @Override
    public synchronized List<byte[]> inbox(String uid, int after) {
        return run(uid).map(run -> slice(run.inbox, after, Integer.MAX_VALUE)).orElse(List.of());
    }

    @Override
    public synchronized Optional<StoredRequest> request(String id) {
        return Optional.ofNullable(byRequest.get(id)).map(run -> run.requests.get(id));
    }

    @Override
    public synchronized List<StoredRequest> requests(RunQuery query, String afterUid, long afterSequence) {
        Comparator<StoredRequest> order =
                Comparator.comparing(StoredRequest::uid).thenComparingLong(StoredRequest::sequence);
        StoredRequest position = new StoredRequest("", afterUid, afterSequence, 0, 0);
        return byRequest.values().stream()
                .distinct()
                .filter(run -> query.matches(run.row()))
                .flatMap(run -> run.requests.values().stream())
                .filter(request -> request.box() == null && order.compare(request, position) > 0)
                .sorted(order)
                .limit(query.limit())
                .toList();
    }

    @Override
    public synchronized int delete(List<String> uids) {
        int deleted = 0;
        for (String uid : uids) {
            Run run = byUid.get(uid);
            if (run != null && run.owner == null) {
                unindex(run);
                byUid.remove(uid);
                leaveConversation(run);
                byName.remove(new Name(run.created.tenant(), run.created.id()));
                run.requests.keySet().forEach(byRequest::remove);
                letters.senderDeleted(uid);
                deleted++;
            }
        }
        return deleted;
    }

    private boolean close(Run run, String requestId) {
        return run.requests.remove(requestId) != null && byRequest.remove(requestId) != null;
    }

    /** Keeps the runs, for the next runtime that is given this store. */
    @Override
    public void close() {}

    @Override
    public synchronized Optional<StoredRun> openRun(String tenant, String conversation) {
        return Optional.ofNullable(openTurns.get(new Name(tenant, conversation)))
                .map(Run::row);
    }

    @Override
    public synchronized List<byte[]> turns(String tenant, String conversation) {
        return List.copyOf(turns.getOrDefault(new Name(tenant, conversation), List.of()));
    }

    @Override
    public synchronized void deleteTurns(String tenant, String conversation) {
        turns.remove(new Name(tenant, conversation));
    }

    @Override
    public LetterStore letters() {
        return letters;
    }

    synchronized Optional<StoredRequest> firstListener(String box, Set<String> exceptUids) {
        return byRequest.entrySet().stream()
                .filter(open -> open.getValue().owner != null || open.getValue().dueAt != null)
                .map(open -> requireNonNull(open.getValue().requests.get(open.getKey())))
                .filter(request -> box.equals(request.box()) && !exceptUids.contains(request.uid()))
                .min(Comparator.comparingLong(StoredRequest::since));
    }

    @Override
    public synchronized List<Figure> figures(FigureFilter filter) {
        RunQuery runs = new RunQuery(filter.tenant(), null, filter.flow(), null, null, null, 0);
        return Figure.totals(byUid.values().stream()
                .filter(run -> runs.matches(run.created))
                .flatMap(run -> run.figures.stream())
                .filter(filed -> filed.time() >= filter.from().toEpochMilli()
                        && filed.time() < filter.before().toEpochMilli())
                .flatMap(filed -> filed.figures().stream()));
    }

    @Override
    public synchronized long count(String status) {
        return byUid.values().stream().filter(run -> run.status.equals(status)).count();
    }
}
