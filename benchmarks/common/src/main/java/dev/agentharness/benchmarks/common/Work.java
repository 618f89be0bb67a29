package dev.agentharness.benchmarks.common;

import com.zaxxer.hikari.HikariDataSource;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.sql.DataSource;

/** The inputs of the workloads, and the checks on their results. */
public final class Work {
    public static final String SYSTEM = "You are a careful assistant. Use the tools to answer.";
    public static final String QUESTION = "Look up the records and summarise them.";

    private static final List<String> PAYLOADS =
            IntStream.range(0, 256).mapToObj(Work::randomText).toList();

    private Work() {}

    /** 1,024 random letters and spaces. */
    public static String payload(int step) {
        return PAYLOADS.get(step % PAYLOADS.size());
    }

    private static String randomText(int seed) {
        return new Random(seed)
                .ints(1024, 0, 31)
                .mapToObj(n -> n > 25 ? " " : Character.toString('a' + n))
                .collect(Collectors.joining());
    }

    /** The body of the lookup tool: a new string each time, as a real tool would return. */
    public static String lookup(String key) {
        return key + " " + payload(Integer.parseInt(key.substring(1)));
    }

    public static void expectAnswer(int steps, String answer) {
        expect("done after " + steps + " steps", answer);
    }

    public static void expectChain(int steps, List<String> items) {
        expect(steps, items.size());
        for (int i = 0; i < steps; i++) {
            expect(payload(i), items.get(i));
        }
    }

    public static void expect(Object expected, Object actual) {
        if (!expected.equals(actual)) {
            throw new IllegalStateException("Expected " + expected + " but got " + actual);
        }
    }

    public static String modelUrl() {
        return System.getProperty("model.url");
    }

    public static DataSource postgres() {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(System.getProperty("postgres.url"));
        pool.setMaximumPoolSize(32);
        return pool;
    }
}
