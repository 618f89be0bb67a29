package dev.agentharness.examples.telemetry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.agentharness.core.Caller;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.examples.helpdesk.HelpDesk;
import dev.agentharness.examples.helpdesk.HelpDeskSkills;
import dev.agentharness.examples.helpdesk.StandInModel;
import dev.agentharness.examples.helpdesk.Ticket;
import dev.agentharness.examples.helpdesk.TicketService;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ObservedTest {
    @Test
    void spansReachAnOtlpEndpointAndMetricsCanBeScraped(@TempDir Path folder) throws Exception {
        List<String> received = new CopyOnWriteArrayList<>();
        HttpServer collector = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        collector.createContext("/v1/traces", exchange -> {
            received.add(new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.ISO_8859_1));
            exchange.sendResponseHeaders(200, -1);
            exchange.close();
        });
        collector.start();
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        try (OpenTelemetrySdk sdk = Observed.sdk(
                        URI.create("http://127.0.0.1:" + collector.getAddress().getPort() + "/v1/traces"), port);
                TicketService service = new TicketService(folder.resolve("tickets.db"));
                HarnessRuntime runtime = HarnessRuntime.builder()
                        .store(RunStore.inMemory())
                        .telemetry(sdk)
                        .build()) {
            runtime.run(
                            HelpDesk.graph(new StandInModel(), new HelpDeskSkills(service.address())),
                            Ticket.of("ann", "My screen is broken"),
                            RunOptions.defaults().caller(Caller.of("", "ann", HelpDeskSkills.EMPLOYEE)))
                    .output();
            try (InputStream page =
                    URI.create("http://127.0.0.1:" + port + "/metrics").toURL().openStream()) {
                assertThat(new String(page.readAllBytes(), UTF_8))
                        .contains(
                                "harness_runs_total{gen_ai_workflow_name=\"helpdesk\",harness_outcome=\"completed\"",
                                "harness_runs_waiting");
            }
        } finally {
            collector.stop(0);
        }
        assertThat(String.join("", received))
                .contains("execute_tool ticket_create")
                .doesNotContain("My screen");
    }
}
