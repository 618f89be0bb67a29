package dev.agentharness.benchmarks.memory;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariDataSource;
import dev.agentharness.core.Caller;
import dev.agentharness.llm.EmbeddingModel;
import dev.agentharness.memory.Lesson;
import dev.agentharness.memory.LongTermMemory;
import dev.agentharness.memory.Match;
import dev.agentharness.memory.MemoryScope;
import dev.agentharness.memory.SearchMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Times searches among 100,000 entries of one user and 100,000 of a thousand others, and checks whose entries come back. */
public final class MemoryBenchmark {
    private static final int ENTRIES = 100_000;
    private static final int USERS = 1_000;
    private static final int TENANTS = 100;
    private static final int VOCABULARY = 20_000;
    private static final int WARM_UP = 10;
    private static final int QUERIES = 40;
    private static final int LIMIT = 5;
    private static final Caller LARGE = Caller.of("large", "user");

    private final Random random = new Random(1);

    private MemoryBenchmark() {}

    /** Takes a folder to work in, the vectors' dimension, and "lucene", "postgres" or "both". */
    public static void main(String[] args) throws Exception {
        String url = requireNonNull(System.getenv("PGVECTOR_URL"), "Run this through .ci/with-pgvector");
        int dimensions = Integer.parseInt(args[1]);
        // An exact search takes as long whatever the numbers are, so no model is needed.
        EmbeddingModel model =
                texts -> texts.stream().map(text -> vector(text, dimensions)).toList();
        System.out.println("| Store | Entries in scope | Text | Vector | Hybrid |\n|---|---|---|---|---|");
        if (!args[2].equals("postgres")) {
            Path folder = Files.createTempDirectory(Path.of(args[0]), "lucene");
            try (LongTermMemory memory =
                    LongTermMemory.lucene(folder).embeddings(model).open()) {
                new MemoryBenchmark().load(memory).measure("Lucene", memory);
            }
        }
        if (args[2].equals("lucene")) {
            return;
        }
        try (HikariDataSource pool = new HikariDataSource()) {
            pool.setJdbcUrl(url);
            try (LongTermMemory memory =
                            LongTermMemory.postgres(pool).embeddings(model).open();
                    Connection connection = pool.getConnection();
                    Statement statement = connection.createStatement()) {
                MemoryBenchmark loaded = new MemoryBenchmark().load(memory);
                statement.execute("VACUUM ANALYZE harness_memory");
                loaded.measure("PostgreSQL", memory);
            }
        }
    }

    private MemoryBenchmark load(LongTermMemory memory) {
        for (int user = 0; user < USERS; user++) {
            memory.remember(small(user), lessons(ENTRIES / USERS));
            if (user % 10 == 0) {
                memory.remember(LARGE, lessons(10 * ENTRIES / USERS));
            }
        }
        return this;
    }

    private void measure(String store, LongTermMemory memory) {
        row(store + " | 100, of one user", memory, () -> MemoryScope.of(small(random.nextInt(USERS))));
        row(
                store + " | 1,000, of one tenant",
                memory,
                () -> MemoryScope.wholeTenant(small(random.nextInt(USERS)).tenant()));
        row(store + " | 100,000, of one user", memory, () -> MemoryScope.of(LARGE));
    }

    private void row(String title, LongTermMemory memory, Supplier<MemoryScope> scopes) {
        StringBuilder row = new StringBuilder("| " + title + " |");
        for (SearchMode mode : SearchMode.values()) {
            double[] millis = IntStream.range(0, WARM_UP + QUERIES)
                    .mapToDouble(i -> time(memory, scopes.get(), mode))
                    .toArray();
            Arrays.sort(millis, WARM_UP, millis.length);
            row.append(String.format(
                    Locale.ROOT,
                    " %.1f / %.1f |",
                    millis[WARM_UP + QUERIES / 2],
                    millis[WARM_UP + QUERIES * 95 / 100 - 1]));
        }
        System.out.println(row);
    }

    private double time(LongTermMemory memory, MemoryScope scope, SearchMode mode) {
        String query = words(8);
        long start = System.nanoTime();
        List<Match> found = memory.search(scope, query, LIMIT, mode);
        double millis = (System.nanoTime() - start) / 1e6;
        if (mode != SearchMode.TEXT && found.size() < LIMIT) {
            throw new IllegalStateException(scope + " got " + found.size() + " entries");
        }
        for (Match match : found) {
            if (!match.entry().tenant().equals(scope.tenant())
                    || (scope.user() != null && !match.entry().user().equals(scope.user()))) {
                throw new IllegalStateException(scope + " got " + match.entry());
            }
        }
        return millis;
    }

    /** Every tenant has users of the same names. */
    private static Caller small(int user) {
        return Caller.of("tenant-" + user % TENANTS, "user-" + user / TENANTS);
    }

    private List<Lesson> lessons(int count) {
        return Stream.generate(() -> Lesson.of(words(2), words(20), words(1)))
                .limit(count)
                .toList();
    }

    /** As in speech, a word's frequency is about the inverse of its rank. */
    private String words(int count) {
        return Stream.generate(() -> "w" + (int) Math.pow(VOCABULARY, random.nextDouble()))
                .limit(count)
                .collect(Collectors.joining(" "));
    }

    private static float[] vector(String text, int dimensions) {
        SplittableRandom numbers = new SplittableRandom(text.hashCode());
        float[] vector = new float[dimensions];
        for (int i = 0; i < dimensions; i++) {
            vector[i] = numbers.nextFloat() - 0.5f;
        }
        return vector;
    }
}
