package dev.agentharness.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** The stdio transport: one message a line, answered side by side so that a slow call does not hold up a ping. */
final class StdioServer {
    private StdioServer() {}

    static void serve(Responder responder, InputStream in, OutputStream out) {
        PrintStream answers = new PrintStream(out, true, UTF_8);
        ExecutorService workers = Executors.newFixedThreadPool(McpService.MAX_REQUESTS);
        try {
            new BufferedReader(new InputStreamReader(in, UTF_8))
                    .lines()
                    .filter(line -> !line.isBlank())
                    .forEach(line -> workers.execute(
                            () -> responder.answer(line).ifPresent(answer -> answers.print(answer.json() + "\n"))));
        } finally {
            workers.shutdown();
        }
        try {
            // Each call ends by the service's timeout.
            workers.awaitTermination(Long.MAX_VALUE, TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
