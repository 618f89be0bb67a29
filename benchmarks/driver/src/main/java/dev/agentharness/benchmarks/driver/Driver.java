package dev.agentharness.benchmarks.driver;

import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Arguments: the benchmarks folder, and {@code all} or some of {@code loop,durable,growth,waiting,figures,deadlock,plan}. */
public final class Driver {
    private static final int WARM_UP_MILLIS = 25_000;
    private static final int WINDOWS = 5;

    /** {@code extra} is how many more steps are timed than are asked for: the loop's closing turn. */
    private record Shape(int steps, int extra, int threads) {}

    private final Path root;
    private final Path scratch;
    private final StubModel model;
    private final EmbeddedPostgres postgres;
    private int databases;

    private Driver(Path root, Path scratch, StubModel model, EmbeddedPostgres postgres) {
        this.root = root;
        this.scratch = scratch;
        this.model = model;
        this.postgres = postgres;
    }

    public static void main(String[] args) throws Exception {
        List<String> chosen = List.of(
                (args[1].equals("all") ? "loop,durable,growth,waiting,figures,deadlock,plan" : args[1]).split(",", -1));
        Path scratch = Files.createTempDirectory("harness-benchmarks");
        // The embedded server turns durability off unless told otherwise.
        try (StubModel model = new StubModel();
                EmbeddedPostgres postgres = EmbeddedPostgres.builder()
                        .setServerConfig("fsync", "on")
                        .setServerConfig("synchronous_commit", "on")
                        .setServerConfig("shared_buffers", "512MB")
                        .setServerConfig("listen_addresses", "127.0.0.1")
                        .start()) {
            Driver driver = new Driver(Path.of(args[0]), scratch, model, postgres);
            System.out.printf(
                    "Java %s, %d cores, PostgreSQL %s with fsync %s%n",
                    Runtime.version(),
                    Runtime.getRuntime().availableProcessors(),
                    driver.sql("SHOW server_version"),
                    driver.sql("SHOW fsync"));
            for (String workload : chosen) {
                driver.run(workload);
            }
        } finally {
            try (Stream<Path> files = Files.walk(scratch)) {
                files.sorted(Comparator.reverseOrder())
                        .forEach(file -> file.toFile().delete());
            }
        }
    }

    private void run(String workload) throws Exception {
        switch (workload) {
            case "loop" ->
                compare(
                        List.of(new Shape(8, 1, 1), new Shape(50, 1, 1), new Shape(8, 1, 16)),
                        List.of(
                                rival("langchain4j"),
                                rival("harness", "loop", "memory"),
                                rival("harness", "loop", "sqlite"),
                                rival("harness", "loop-write", "sqlite")));
            case "durable" ->
                compare(
                        List.of(new Shape(20, 0, 1), new Shape(20, 0, 64), new Shape(200, 0, 1), new Shape(200, 0, 64)),
                        List.of(
                                rival("dbos"),
                                rival("harness", "chain", "postgres"),
                                rival("harness", "chain", "sqlite")));
            case "waiting" -> waiting();
            case "growth" -> {
                System.out.printf("%n| Store | Nodes | Run, ms | Journal / payload |%n|---|---|---|---|%n");
                alone("Growth", List.of(), "sqlite");
                alone("Growth", List.of(), "postgres");
            }
            case "figures" -> {
                alone("WeeklyFigures", List.of(), "sqlite");
                alone("WeeklyFigures", List.of(), "postgres");
            }
            case "deadlock" -> {
                alone("Deadlock", List.of(), "sqlite");
                alone("Deadlock", List.of(), "postgres");
            }
            case "plan" -> alone("ParallelPlan", List.of(), "sqlite");
            default ->
                throw new IllegalArgumentException("Unknown workload \"" + workload
                        + "\": choose from loop, durable, growth, waiting, figures, deadlock and plan.");
        }
    }

    /** The first rival is the peer. Windows alternate, so that a slow spell of the machine hits everyone. */
    private static void compare(List<Shape> shapes, List<Rival> rivals) throws IOException {
        try {
            for (Rival rival : rivals) {
                rival.window(shapes.get(0).steps(), 1, WARM_UP_MILLIS);
            }
            System.out.printf(
                    "%n| Steps | At once | Contender | Wall us/step | CPU us/step | Steps/s | Wall ratio | CPU ratio | Failed runs |%n|---|---|---|---|---|---|---|---|---|%n");
            for (Shape shape : shapes) {
                Map<Rival, List<Rival.Window>> windows = new LinkedHashMap<>();
                for (int round = 0; round <= WINDOWS; round++) {
                    for (Rival rival : rivals) {
                        windows.computeIfAbsent(rival, key -> new ArrayList<>())
                                .add(rival.window(
                                        shape.steps(), shape.threads(), round == 0 ? WARM_UP_MILLIS / 8 : 1_000));
                    }
                }
                print(shape, windows);
            }
        } finally {
            rivals.forEach(Rival::close);
        }
    }

    private static void print(Shape shape, Map<Rival, List<Rival.Window>> windows) {
        List<Rival.Window> peer = windows.values().iterator().next();
        windows.forEach((rival, own) -> {
            double wall = microsPerStep(shape, own, Rival.Window::wallNanos);
            double cpu = microsPerStep(shape, own, Rival.Window::cpuNanos);
            System.out.printf(
                    Locale.ROOT,
                    "| %d | %d | %s | %.0f | %.0f | %,.0f | %.2f | %.2f | %d |%n",
                    shape.steps(),
                    shape.threads(),
                    rival.name,
                    wall,
                    cpu,
                    1e6 / wall,
                    microsPerStep(shape, peer, Rival.Window::wallNanos) / wall,
                    microsPerStep(shape, peer, Rival.Window::cpuNanos) / cpu,
                    own.stream().mapToLong(Rival.Window::failures).sum());
        });
    }

    /** The median, leaving out the first window, which warms up. */
    private static double microsPerStep(Shape shape, List<Rival.Window> windows, ToDoubleFunction<Rival.Window> nanos) {
        return windows.stream()
                .skip(1)
                .mapToDouble(
                        window -> nanos.applyAsDouble(window) / 1e3 / window.runs() / (shape.steps() + shape.extra()))
                .sorted()
                .toArray()[WINDOWS / 2];
    }

    private void waiting() throws Exception {
        System.out.printf(
                "%n| Store | Waiting runs | Threads | Live heap, MiB | Answer to result, ms |%n|---|---|---|---|---|%n");
        for (String store : List.of("sqlite", "postgres")) {
            alone("Waiting", List.of("-Xmx128m"), store);
        }
    }

    /** A workload with no peer, which prints its own figures. */
    private void alone(String main, List<String> options, String store) throws Exception {
        if (jvm("harness", main, options, store).inheritIO().start().waitFor() != 0) {
            throw new IOException(main + " failed on " + store);
        }
    }

    private Rival rival(String module, String... arguments) throws Exception {
        return new Rival(
                (module + " " + String.join(" ", arguments)).strip(),
                jvm(module, "Main", List.of("-Xms1g", "-Xmx4g", "-XX:+AlwaysPreTouch"), arguments));
    }

    private ProcessBuilder jvm(String module, String main, List<String> options, String... arguments) throws Exception {
        String database = "bench" + ++databases;
        sql("CREATE DATABASE " + database);
        Path target = root.resolve(module).resolve("target");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseG1GC",
                "--enable-native-access=ALL-UNNAMED",
                "-Dmodel.url=" + model.url(),
                "-Dsqlite.file=" + scratch.resolve(database + ".db"),
                "-Dorg.sqlite.tmpdir=" + scratch,
                "-Dpostgres.url=jdbc:postgresql://127.0.0.1:" + postgres.getPort() + "/" + database + "?user=postgres",
                "-cp",
                target.resolve("classes") + File.pathSeparator + Files.readString(target.resolve("classpath"))));
        command.addAll(options);
        command.add("dev.agentharness.benchmarks." + module + "." + main);
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command);
    }

    private String sql(String text) throws SQLException {
        try (Connection connection = postgres.getPostgresDatabase().getConnection();
                Statement statement = connection.createStatement()) {
            return statement.execute(text) && statement.getResultSet().next()
                    ? statement.getResultSet().getString(1)
                    : "";
        }
    }
}
