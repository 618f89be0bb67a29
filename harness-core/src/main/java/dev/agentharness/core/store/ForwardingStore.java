package dev.agentharness.core.store;

import dev.agentharness.core.stats.Figure;
import dev.agentharness.core.stats.FigureFilter;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Hands every call to another store. Extend it to change a few. */
public abstract class ForwardingStore implements RunStore {
    private final RunStore store;

    protected ForwardingStore(RunStore store) {
        this.store = store;
    }

    @Override
    public boolean durable() {
        return store.durable();
    }

    @Override
    public String register() {
        return store.register();
    }

    @Override
    public void retire(String owner) {
        store.retire(owner);
    }

    @Override
    public boolean hasEnded(String owner) {
        return store.hasEnded(owner);
    }

    @Override
    public void reap(String self) {
        store.reap(self);
    }

    @Override
    public boolean[] commit(List<Commit> commits) {
        return store.commit(commits);
    }

    @Override
    public Optional<StoredRun> find(String tenant, String id) {
        return store.find(tenant, id);
    }

    @Override
    public Optional<StoredRun> get(String uid) {
        return store.get(uid);
    }

    @Override
    public List<StoredRun> list(RunQuery query) {
        return store.list(query);
    }

    @Override
    public Optional<StoredRun> claim(String uid, long epoch, String owner) {
        return store.claim(uid, epoch, owner);
    }

    @Override
    public List<StoredRun> claimDue(Set<String> flows, long now, int limit, String owner) {
        return store.claimDue(flows, now, limit, owner);
    }

    @Override
    public List<StoredRun> ownedBy(String owner) {
        return store.ownedBy(owner);
    }

    @Override
    public void disown(String uid, long epoch, long dueAt) {
        store.disown(uid, epoch, dueAt);
    }

    @Override
    public List<Entry> entries(String uid, long after, int limit) {
        return store.entries(uid, after, limit);
    }

    @Override
    public List<Snapshot> snapshots(String uid) {
        return store.snapshots(uid);
    }

    @Override
    public void deleteSnapshots(String uid) {
        store.deleteSnapshots(uid);
    }

    @Override
    public boolean post(Mail mail) {
        return store.post(mail);
    }

    @Override
    public List<byte[]> inbox(String uid, int after) {
        return store.inbox(uid, after);
    }

    @Override
    public Optional<StoredRequest> request(String id) {
        return store.request(id);
    }

    @Override
    public List<StoredRequest> requests(RunQuery query, String afterUid, long afterSequence) {
        return store.requests(query, afterUid, afterSequence);
    }

    @Override
    public int delete(List<String> uids) {
        return store.delete(uids);
    }

    @Override
    public void close() {
        store.close();
    }

    @Override
    public Optional<StoredRun> openRun(String tenant, String conversation) {
        return store.openRun(tenant, conversation);
    }

    @Override
    public List<byte[]> turns(String tenant, String conversation) {
        return store.turns(tenant, conversation);
    }

    @Override
    public void deleteTurns(String tenant, String conversation) {
        store.deleteTurns(tenant, conversation);
    }

    @Override
    public LetterStore letters() {
        return store.letters();
    }

    @Override
    public List<Figure> figures(FigureFilter filter) {
        return store.figures(filter);
    }

    @Override
    public long count(String status) {
        return store.count(status);
    }

    @Override
    public List<String> due(Set<String> flows, long now, int limit) {
        return store.due(flows, now, limit);
    }
}
