package dev.agentharness.benchmarks.driver;

import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** The servers, and JVMs that each get a class path and databases of their own. */
final class Lab implements AutoCloseable {
    static final List<String> STEADY = List.of("-XX:+UseG1GC", "-Xms1g", "-Xmx4g", "-XX:+AlwaysPreTouch");

    final StubModel model = new StubModel();
    private final Path root;
    private final Path scratch = Files.createTempDirectory("harness-benchmarks");

    // The embedded server turns durability off unless told otherwise.
    private final EmbeddedPostgres postgres = EmbeddedPostgres.builder()
            .setServerConfig("fsync", "on")
            .setServerConfig("synchronous_commit", "on")
            .setServerConfig("shared_buffers", "512MB")
            .setServerConfig("listen_addresses", "127.0.0.1")
            .start();
    private int databases;

    Lab(Path root) throws Exception {
        this.root = root;
    }

    String describe() throws SQLException {
        return "Java %s, %d cores, PostgreSQL %s with fsync %s"
                .formatted(
                        Runtime.version(),
                        Runtime.getRuntime().availableProcessors(),
                        sql("SHOW server_version"),
                        sql("SHOW fsync"));
    }

    /** {@code contender} is a module and its arguments. */
    Rival rival(String contender, List<String> options) throws Exception {
        List<String> words = List.of(contender.split(" ", -1));
        return new Rival(contender, jvm(words.get(0), "Main", options, words.subList(1, words.size())));
    }

    /** A workload with no peer, which prints its own figures. */
    void alone(String module, String main, List<String> options, String... stores) throws Exception {
        for (String store : stores) {
            if (jvm(module, main, options, List.of(store)).inheritIO().start().waitFor() != 0) {
                throw new IOException(main + " failed on " + store);
            }
        }
    }

    /** The size, with indexes and without logs, of the databases of the JVM that was started last. */
    long storedBytes() throws Exception {
        long bytes = Long.parseLong(sql("SELECT pg_database_size('bench" + databases + "')"));
        Path file = scratch.resolve("bench" + databases + ".db");
        if (Files.exists(file)) {
            try (Connection sqlite = DriverManager.getConnection("jdbc:sqlite:" + file)) {
                bytes += Long.parseLong(
                        first(sqlite, "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"));
            }
        }
        return bytes;
    }

    private ProcessBuilder jvm(String module, String main, List<String> options, List<String> arguments)
            throws Exception {
        String database = "bench" + ++databases;
        sql("CREATE DATABASE " + database);
        Path target = root.resolve(module).resolve("target");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-Dmodel.url=" + model.url(),
                "-Dsqlite.file=" + scratch.resolve(database + ".db"),
                "-Dorg.sqlite.tmpdir=" + scratch,
                "-Dcli.jar=" + root.resolve("../extensions/harness-cli/target/harness.jar"),
                "-Dpostgres.url=jdbc:postgresql://127.0.0.1:" + postgres.getPort() + "/" + database + "?user=postgres",
                "-cp",
                target.resolve("classes") + File.pathSeparator + Files.readString(target.resolve("classpath"))));
        command.addAll(options);
        command.add("dev.agentharness.benchmarks." + module + "." + main);
        command.addAll(arguments);
        return new ProcessBuilder(command);
    }

    private String sql(String text) throws SQLException {
        try (Connection connection = postgres.getPostgresDatabase().getConnection()) {
            return first(connection, text);
        }
    }

    private static String first(Connection connection, String text) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            ResultSet rows = statement.execute(text) ? statement.getResultSet() : null;
            return rows != null && rows.next() ? rows.getString(1) : "";
        }
    }

    @Override
    public void close() throws IOException {
        try (model;
                postgres;
                Stream<Path> files = Files.walk(scratch)) {
            files.sorted(Comparator.reverseOrder())
                    .forEach(file -> file.toFile().delete());
        }
    }
}
