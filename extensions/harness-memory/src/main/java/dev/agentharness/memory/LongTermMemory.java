package dev.agentharness.memory;

import dev.agentharness.core.Caller;
import dev.agentharness.core.Page;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.llm.EmbeddingModel;
import dev.agentharness.loop.Briefing;
import dev.agentharness.loop.Checking;
import dev.agentharness.loop.Learner;
import dev.agentharness.loop.Planning;
import dev.agentharness.skills.Skill;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Lessons from past work, found by their words and their meaning. Thread-safe; processes may share one store. */
public final class LongTermMemory implements AutoCloseable {
    /** The code of a search by meaning among entries that need {@link #reindex()}. */
    public static final String EMBEDDINGS_CHANGED = "EMBEDDINGS_CHANGED";

    private static final int MAX_AT_ONCE = 1_000;
    private static final int REINDEX_BATCH = 128;
    private static final JsonType<Lesson> LESSON = JsonType.of(Lesson.class);

    private final Index index;
    private final @Nullable Embedder embedder;
    private final Duration timeToLive;
    private final InstantSource clock;
    private final boolean shared;

    private LongTermMemory(Builder settings) {
        this.index = settings.index.get();
        this.embedder = settings.embeddings == null ? null : new Embedder(settings.embeddings, index);
        this.timeToLive = settings.timeToLive;
        this.clock = settings.clock;
        this.shared = settings.shared;
    }

    /** In a folder of its own on a local disk, which is created if need be. */
    public static Builder lucene(Path folder) {
        return new Builder(() -> LuceneIndex.open(folder));
    }

    /** In the current schema of a PostgreSQL that has pgvector. The pool stays yours to close. */
    public static Builder postgres(DataSource pool) {
        return new Builder(() -> new PostgresIndex(pool));
    }

    /** For {@link Planning#withBriefing}: the five past cases that are most like the goal. */
    public Briefing briefing() {
        return new PastCases(this)::about;
    }

    /** For {@link Checking#withLearner}: has the agent's model distil what passed its check, and stores that. */
    public Learner learner() {
        return new PastCases(this)::learn;
    }

    /** The skill {@code recall_cases}, with which a model searches its caller's past cases. */
    public Skill<?, ?> recallSkill() {
        return new PastCases(this).skill();
    }

    /** Stores a lesson that your own code vouches for. It replaces a near-duplicate, and is on disk when this returns. */
    public MemoryEntry remember(Caller caller, Lesson lesson) {
        return remember(caller, List.of(lesson)).get(0);
    }

    /** Stores up to 1,000 lessons, all or none. Returns the entry that each went into. */
    public List<MemoryEntry> remember(Caller caller, List<Lesson> lessons) {
        return lessons.isEmpty() ? List.of() : prepare(caller, lessons, "").get();
    }

    /** Does all that comes before the write, and returns the write. */
    Supplier<List<MemoryEntry>> prepare(Caller caller, List<Lesson> lessons, String runId) {
        checkCount("The number of lessons", lessons.size());
        lessons.forEach(LESSON::validate);
        Instant now = clock.instant().truncatedTo(ChronoUnit.MILLIS);
        Where live = Where.in(MemoryScope.of(caller)).liveAt(now);
        List<Row> rows = embedded(lessons.stream()
                .map(lesson -> new MemoryEntry(
                        newId(now), caller.tenant(), caller.user(), lesson, runId, now, now.plus(timeToLive)))
                .toList());
        return () -> index.write(edit -> Merging.store(rows, live, edit));
    }

    /** What this caller may recall: their own entries, or with {@link Builder#sharedWithinTenant} their tenant's. */
    public List<Match> recall(Caller caller, String query, int limit) {
        return search(shared ? MemoryScope.wholeTenant(caller.tenant()) : MemoryScope.of(caller), query, limit);
    }

    /** The best entries first: by {@link SearchMode#HYBRID}, or by text if there is no embedding model. */
    public List<Match> search(MemoryScope scope, String query, int limit) {
        return search(scope, query, limit, embedder == null ? SearchMode.TEXT : SearchMode.HYBRID);
    }

    /** The first 4,000 characters of the query count. */
    public List<Match> search(MemoryScope scope, String query, int limit, SearchMode mode) {
        checkCount("A limit", limit);
        return new Search(index, embedder, Where.in(scope).liveAt(clock.instant()), query, limit).run(mode);
    }

    /** Newest first; a merged entry keeps its place. {@code after} is null, or the last page's {@code next}. */
    public Page<MemoryEntry> list(MemoryScope scope, @Nullable String after, int limit) {
        checkCount("A limit", limit);
        if (after != null && !isId(after)) {
            throw new IllegalArgumentException("\"after\" must be null, or the \"next\" of a page");
        }
        List<Row> rows = page(Where.in(scope).liveAt(clock.instant()), after, limit + 1);
        return new Page<>(
                rows.stream().limit(limit).map(Row::entry).toList(),
                rows.size() > limit ? Optional.of(rows.get(limit - 1).id()) : Optional.empty());
    }

    /** Erases all the scope's entries, and says how many. */
    public int erase(MemoryScope scope) {
        return index.write(edit -> edit.delete(Where.in(scope)));
    }

    /** Erases one entry. False if the scope has none with this id. */
    public boolean erase(MemoryScope scope, String id) {
        return isId(id) && index.write(edit -> edit.delete(Where.in(scope).and(Where.ID, Where.Test.IS, id))) > 0;
    }

    /** Expired entries are never found. This removes them, in all tenants, and says how many. */
    public int eraseExpired() {
        return index.write(
                edit -> edit.delete(Where.ALL.and(Where.EXPIRES, Where.Test.NOT_LATER_THAN, clock.millis())));
    }

    /** Whether any entry was stored with another embedding model than this one, or with none. */
    public boolean needsReindex() {
        return !stale(null, 1).isEmpty();
    }

    /** Embeds those entries again, and says how many. The memory stays in use, and a call that is cut off loses no work. */
    public int reindex() {
        int done = 0;
        List<Row> stale = stale(null, REINDEX_BATCH);
        while (!stale.isEmpty()) {
            List<Row> renewed = embedded(stale.stream().map(Row::entry).toList());
            done += index.write(edit -> {
                // What was erased or replaced in the meantime must stay so.
                Set<MemoryEntry> current =
                        edit.rows(Where.ALL.oneOf(Where.ID, renewed.stream().map(Row::id)), REINDEX_BATCH).stream()
                                .map(Row::entry)
                                .collect(Collectors.toSet());
                List<Row> unchanged = renewed.stream()
                        .filter(row -> current.contains(row.entry()))
                        .toList();
                edit.put(unchanged);
                return unchanged.size();
            });
            stale = stale(stale.get(stale.size() - 1).id(), REINDEX_BATCH);
        }
        return done;
    }

    @Override
    public void close() {
        index.close();
    }

    private List<Row> stale(@Nullable String after, int limit) {
        return embedder == null
                ? List.of()
                : page(
                        Where.ALL
                                .and(Where.MODEL, Where.Test.IS_NOT, embedder.id())
                                .liveAt(clock.instant()),
                        after,
                        limit);
    }

    private List<Row> page(Where where, @Nullable String after, int limit) {
        return index.read(
                view -> view.rows(after == null ? where : where.and(Where.ID, Where.Test.BELOW, after), limit));
    }

    private List<Row> embedded(List<MemoryEntry> entries) {
        String model = embedder == null ? "" : embedder.id();
        List<float[]> vectors = embedder == null
                ? Collections.nCopies(entries.size(), new float[0])
                : embedder.embed(
                        entries.stream().map(entry -> entry.lesson().text()).toList());
        return IntStream.range(0, entries.size())
                .mapToObj(i ->
                        new Row(entries.get(i), Merging.topic(entries.get(i).lesson()), model, vectors.get(i)))
                .toList();
    }

    private static String newId(Instant now) {
        return HexFormat.of().toHexDigits(now.toEpochMilli())
                + HexFormat.of().toHexDigits(UUID.randomUUID().getLeastSignificantBits());
    }

    private static boolean isId(String text) {
        return text.matches("[0-9a-f]{32}");
    }

    private static void checkCount(String what, int count) {
        if (count < 1 || count > MAX_AT_ONCE) {
            throw new IllegalArgumentException(what + " must be from 1 to " + MAX_AT_ONCE + ", not " + count);
        }
    }

    /** Every setting is optional. */
    public static final class Builder {
        private final Supplier<Index> index;
        private @Nullable EmbeddingModel embeddings;
        private Duration timeToLive = Duration.ofDays(90);
        private InstantSource clock = InstantSource.system();
        private boolean shared;

        private Builder(Supplier<Index> index) {
            this.index = index;
        }

        /** With none, search is by text. */
        public Builder embeddings(EmbeddingModel model) {
            embeddings = model;
            return this;
        }

        /** How long entries stored from now on last: 90 days by default. */
        public Builder timeToLive(Duration value) {
            if (value.toDays() > 365_000 || value.compareTo(Duration.ofMillis(1)) < 0) {
                throw new IllegalArgumentException(
                        "A time to live is from a millisecond to 365,000 days, not " + value);
            }
            timeToLive = value;
            return this;
        }

        /** Lets a tenant's users recall each other's entries. Each entry still belongs to one, and is erased with theirs. */
        public Builder sharedWithinTenant() {
            shared = true;
            return this;
        }

        public Builder clock(InstantSource value) {
            clock = value;
            return this;
        }

        public LongTermMemory open() {
            return new LongTermMemory(this);
        }
    }
}
