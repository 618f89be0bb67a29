package dev.agentharness.benchmarks.wide;

import dev.agentharness.benchmarks.common.Contender;
import dev.agentharness.benchmarks.common.Work;
import dev.agentharness.console.Console;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.json.Json;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.UUID;

/** The console's REST and event streams, over loopback. */
record ConsoleJobs(HarnessRuntime runtime, Console console) {

    static final Flow<Integer, Integer> ECHO = Flow.of("echo", Integer.class, Integer.class, (number, run) -> number);

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    Contender.Run startAndFollow(int runs) {
        return () -> {
            for (int i = 0; i < runs; i++) {
                String id = UUID.randomUUID().toString();
                send(request("runs")
                        .header("Content-Type", "application/json")
                        .POST(HttpRequest.BodyPublishers.ofString(Json.object()
                                .put("flow", ECHO.name())
                                .put("id", id)
                                .put("input", i)
                                .toString())));
                Work.expect(true, send(request("runs/" + id + "/stream")).contains("RUN_COMPLETED"));
            }
        };
    }

    Contender.Run pages(int steps) {
        String id = new RunJobs(runtime).finished(steps);
        return () -> {
            int read = 0;
            for (int page = 100; page == 100; read += page) {
                page = Json.parse(send(request("runs/" + id + "/events?limit=100&after=" + read)))
                        .get("items")
                        .size();
            }
            Work.expect(steps + 2, read);
        };
    }

    Contender.Run stream(int steps) {
        String id = new RunJobs(runtime).finished(steps);
        return () -> Work.expect(
                steps + 2L,
                send(request("runs/" + id + "/stream"))
                        .lines()
                        .filter(line -> line.startsWith("id: "))
                        .count());
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + console.port() + "/api/" + path))
                .header("Authorization", "Bearer " + console.token());
    }

    private static String send(HttpRequest.Builder request) throws IOException, InterruptedException {
        HttpResponse<String> reply = HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
        Work.expect(200, reply.statusCode());
        return reply.body();
    }
}
