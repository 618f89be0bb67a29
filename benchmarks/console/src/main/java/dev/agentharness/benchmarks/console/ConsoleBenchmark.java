package dev.agentharness.benchmarks.console;

import dev.agentharness.console.Console;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunHandle;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/** Times the requests behind each view, and a run with and without listeners. Its arguments: a folder, and how many runs to store. */
public final class ConsoleBenchmark {
    private static final int LISTENERS = 500;
    private static final int REPEATS = 21;

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final HarnessRuntime runtime;
    private final Console console;

    private ConsoleBenchmark(HarnessRuntime runtime, Console console) {
        this.runtime = runtime;
        this.console = console;
    }

    public static void main(String[] args) throws Exception {
        Path file = Files.createTempDirectory(Path.of(args[0]), "store").resolve("runs.db");
        try (HarnessRuntime runtime = HarnessRuntime.open(file);
                Console console = Console.start(runtime)) {
            Workload.fill(runtime, Integer.parseInt(args[1]));
            ConsoleBenchmark benchmark = new ConsoleBenchmark(runtime, console);
            benchmark.views();
            benchmark.listeners(Duration.ofMillis(2));
            benchmark.listeners(Duration.ZERO);
        }
    }

    private void views() throws Exception {
        int graph = runtime.handle("graph").history().size();
        int agent = runtime.handle("agent").history().size();
        System.out.println("| View | First, ms | Median | Slowest |");
        view("Runs", "runs?limit=50");
        view("Runs, by status, flow and tenant", "runs?limit=50&status=WAITING&flow=ticket&tenant=t0");
        view("Runs, by id", "runs?limit=50&id=ticket-7");
        view("Runs, a filter that nothing passes", "runs?limit=50&status=COMPLETED&flow=ticket&tenant=t0&id=none");
        view("Inbox", "requests?limit=20");
        view("Health", "figures");
        view("A long graph: summary", "runs/graph");
        view("A long graph: timeline", "runs/graph/events?after=" + (graph - 100));
        view("A long graph: drawing", "runs/graph/graph");
        view("A long graph: last node, with state", "runs/graph/events/" + (graph - 1));
        view("A long agent: last turn, with conversation", "runs/agent/events/" + (agent - 1));
    }

    private void view(String name, String path) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + console.port() + "/api/" + path))
                .header("Authorization", "Bearer " + console.token())
                .build();
        List<Long> millis = new ArrayList<>();
        for (int i = 0; i <= REPEATS; i++) {
            long start = System.nanoTime();
            HttpResponse<String> reply = http.send(request, HttpResponse.BodyHandlers.ofString());
            millis.add((System.nanoTime() - start) / 1_000_000);
            if (reply.statusCode() != 200) {
                throw new IllegalStateException(path + ": " + reply.body());
            }
        }
        long first = millis.remove(0);
        System.out.printf("| %s | %d | %d | %d |%n", name, first, median(millis), Collections.max(millis));
    }

    private void listeners(Duration work) throws Exception {
        List<Long> alone = new ArrayList<>();
        List<Long> watched = new ArrayList<>();
        List<Long> watchedByOne = new ArrayList<>();
        timeRun(work, LISTENERS);
        for (int i = 0; i < 5; i++) {
            alone.add(timeRun(work, 0));
            watchedByOne.add(timeRun(work, 1));
            watched.add(timeRun(work, LISTENERS));
        }
        System.out.printf(
                "Steps of %d ms: %d ms alone %s, %d ms with one listener %s, %d ms with %d listeners %s%n",
                work.toMillis(),
                median(alone),
                alone,
                median(watchedByOne),
                watchedByOne,
                median(watched),
                LISTENERS,
                watched);
    }

    private long timeRun(Duration work, int listeners) throws Exception {
        CountDownLatch go = new CountDownLatch(1);
        RunHandle<Integer> run = runtime.start(Workload.writes(go, work), Workload.STEPS);
        try (Audience audience = new Audience(console, run.id(), listeners)) {
            long start = System.nanoTime();
            go.countDown();
            var unused = run.result().output();
            long millis = (System.nanoTime() - start) / 1_000_000;
            audience.awaitEnd();
            return millis;
        }
    }

    private static long median(List<Long> values) {
        return values.stream().sorted().toList().get(values.size() / 2);
    }
}
