package dev.agentharness.temporal;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import com.zaxxer.hikari.HikariDataSource;
import dev.agentharness.core.json.Lazy;
import io.temporal.client.WorkflowClient;
import io.temporal.serviceclient.WorkflowServiceStubs;
import io.temporal.serviceclient.WorkflowServiceStubsOptions;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** Temporal's dev server and PostgreSQL, on loopback. They stop when the JVM does. */
final class Servers {
    private static final Lazy<Servers> SHARED = new Lazy<>(() -> assertDoesNotThrow(Servers::new));

    final String temporal;
    final WorkflowClient client;
    private final EmbeddedPostgres postgres;

    private Servers() throws Exception {
        String program = requireNonNull(System.getProperty("temporal.cli"), "Set -Dtemporal.cli, as .ci/run does.");
        String port = freePort();
        var command = new ProcessBuilder(
                program,
                "server",
                "start-dev",
                "--headless",
                "--ip",
                "127.0.0.1",
                "--port",
                port,
                "--disable-config-file",
                "--disable-config-env",
                "--dynamic-config-value",
                "frontend.enableServerVersionCheck=false");
        command.environment().put("VERSION_CHECK_DISABLED", "1");
        Process server = command.redirectErrorStream(true)
                .redirectOutput(Path.of("target", "temporal.log").toFile())
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(server::destroyForcibly));
        postgres = EmbeddedPostgres.builder()
                .setServerConfig("listen_addresses", "127.0.0.1")
                .setServerConfig("synchronous_commit", "on")
                .start();
        until(
                "Temporal to start",
                () -> Files.readString(Path.of("target", "temporal.log")).contains(":" + port));
        temporal = "127.0.0.1:" + port;
        client = connect(temporal);
    }

    static Servers shared() {
        return SHARED.get();
    }

    static String freePort() throws IOException {
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return String.valueOf(socket.getLocalPort());
        }
    }

    static WorkflowClient connect(String target) {
        return WorkflowClient.newInstance(WorkflowServiceStubs.newServiceStubs(
                WorkflowServiceStubsOptions.newBuilder().setTarget(target).build()));
    }

    /** The URL of a new, empty schema. */
    String schema(String name) throws SQLException {
        try (Connection connection = postgres.getPostgresDatabase().getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE SCHEMA " + name);
        }
        return "jdbc:postgresql://127.0.0.1:" + postgres.getPort() + "/postgres?user=postgres&currentSchema=" + name;
    }

    static HikariDataSource pool(String url) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(url);
        pool.setMinimumIdle(1);
        return pool;
    }

    static void until(String what, Callable<Boolean> condition) throws Exception {
        long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(10);
        while (!condition.call()) {
            assertThat(deadline - System.nanoTime())
                    .as("Time left to wait for " + what)
                    .isPositive();
            Thread.sleep(100);
        }
    }
}
