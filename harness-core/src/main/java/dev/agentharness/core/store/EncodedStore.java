package dev.agentharness.core.store;

import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Passes payloads through a codec on their way to and from another store. */
final class EncodedStore extends ForwardingStore {
    private final PayloadCodec codec;

    EncodedStore(RunStore store, PayloadCodec codec) {
        super(store);
        this.codec = codec;
    }

    @Override
    public boolean[] commit(List<Commit> commits) {
        return super.commit(commits.stream()
                .map(c -> new Commit(
                        c.uid(),
                        c.epoch(),
                        c.mailSeen(),
                        c.created(),
                        entries(c.uid(), c.entries(), codec::encode),
                        c.opened(),
                        c.closed(),
                        snapshots(c.uid(), c.snapshots(), codec::encode),
                        release(c.release())))
                .toList());
    }

    @Override
    public boolean post(Mail mail) {
        return super.post(encoded(mail, codec));
    }

    static Mail encoded(Mail mail, PayloadCodec codec) {
        return new Mail(
                mail.uid(),
                codec.encode(mail.payload(), mail.uid() + " inbox"),
                mail.time(),
                mail.closes(),
                mail.onlyIfOpen());
    }

    @Override
    public LetterStore letters() {
        return new EncodedLetters(super.letters(), codec);
    }

    @Override
    public List<byte[]> inbox(String uid, int after) {
        return super.inbox(uid, after).stream()
                .map(stored -> codec.decode(stored, uid + " inbox"))
                .toList();
    }

    @Override
    public List<Entry> entries(String uid, long after, int limit) {
        return entries(uid, super.entries(uid, after, limit), codec::decode);
    }

    private static List<Entry> entries(String uid, List<Entry> entries, BiFunction<byte[], String, byte[]> change) {
        return entries.stream()
                .map(e -> {
                    String place = uid + " " + e.sequence();
                    return new Entry(
                            e.sequence(),
                            e.type(),
                            e.path(),
                            e.label(),
                            e.time(),
                            e.arguments() == null ? null : change.apply(e.arguments(), place + " arguments"),
                            e.value() == null ? null : change.apply(e.value(), place + " value"),
                            e.detail() == null ? null : change.apply(e.detail(), place + " detail"));
                })
                .toList();
    }

    @Override
    public List<Snapshot> snapshots(String uid) {
        return snapshots(uid, super.snapshots(uid), codec::decode);
    }

    private static List<Snapshot> snapshots(
            String uid, List<Snapshot> snapshots, BiFunction<byte[], String, byte[]> change) {
        return snapshots.stream()
                .map(s -> new Snapshot(s.path(), change.apply(s.data(), uid + " snapshot " + s.path())))
                .toList();
    }

    @Override
    public List<byte[]> turns(String tenant, String conversation) {
        return super.turns(tenant, conversation).stream()
                .map(stored -> codec.decode(stored, tenant + "\n" + conversation))
                .toList();
    }

    private Commit.@Nullable Release release(Commit.@Nullable Release release) {
        Commit.Turn turn = release == null ? null : release.turn();
        if (release == null || turn == null) {
            return release;
        }
        return new Commit.Release(
                release.status(),
                release.dueAt(),
                release.finished(),
                new Commit.Turn(
                        turn.tenant(),
                        turn.conversation(),
                        codec.encode(turn.payload(), turn.tenant() + "\n" + turn.conversation())),
                release.figures());
    }
}
