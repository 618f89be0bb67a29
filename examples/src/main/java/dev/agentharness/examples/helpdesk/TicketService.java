package dev.agentharness.examples.helpdesk;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.agentharness.core.json.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/**
 * A small HTTP service on loopback, standing for the ticket system, directory and mailer that a company already has.
 * {@code POST /tickets}, {@code /comments}, {@code /resets} and {@code /notices} need an {@code Idempotency-Key}, and give
 * the same reply to the same key. {@code GET /accounts?name} and {@code /sla?ticket} read.
 */
public final class TicketService implements AutoCloseable {
    /** How a request is made to go wrong. */
    public enum Fault {
        NONE,
        /** A 503, with nothing done. */
        UNAVAILABLE,
        /** The work is committed, and then the connection is closed. */
        DROP_REPLY
    }

    private static final Set<String> COLLECTIONS = Set.of("tickets", "comments", "resets", "notices");

    private record Reply(int status, Object body) {}

    private final Connection database;
    private final HttpServer server;
    private final ExecutorService threads = Executors.newFixedThreadPool(8);
    private final Function<String, Fault> faults;

    public TicketService(Path file) throws IOException, SQLException {
        this(file, collection -> Fault.NONE);
    }

    /** {@code faults} is given each request's collection. */
    public TicketService(Path file, Function<String, Fault> faults) throws IOException, SQLException {
        this.faults = faults;
        database = DriverManager.getConnection("jdbc:sqlite:" + file.toUri() + "?journal_mode=WAL");
        try (Statement statement = database.createStatement()) {
            statement.execute(
                    "CREATE TABLE IF NOT EXISTS records (id INTEGER PRIMARY KEY, key TEXT UNIQUE, collection TEXT, body TEXT)");
        }
        // Without this the JDK's server holds each reply's body back for 40 ms.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1_024);
        server.createContext("/", this::serve);
        server.setExecutor(threads);
        server.start();
    }

    public URI address() {
        return URI.create("http://localhost:" + server.getAddress().getPort() + "/");
    }

    /** What has been posted to a collection, by id. */
    public synchronized Map<String, JsonNode> all(String collection) {
        try (PreparedStatement query =
                database.prepareStatement("SELECT id, body FROM records WHERE collection = ? ORDER BY id")) {
            query.setString(1, collection);
            try (ResultSet rows = query.executeQuery()) {
                Map<String, JsonNode> records = new LinkedHashMap<>();
                while (rows.next()) {
                    records.put("IT-" + rows.getLong(1), Json.parse(rows.getString(2)));
                }
                return records;
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            String collection = exchange.getRequestURI().getPath().substring(1);
            String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            Fault fault = faults.apply(collection);
            Reply reply = fault == Fault.UNAVAILABLE
                    ? new Reply(503, "Try again later.")
                    : answer(exchange, collection, body);
            if (fault != Fault.DROP_REPLY) {
                byte[] json = Json.mapper().writeValueAsBytes(reply.body());
                exchange.sendResponseHeaders(reply.status(), json.length);
                exchange.getResponseBody().write(json);
            }
        }
    }

    private Reply answer(HttpExchange exchange, String collection, String body) {
        String key = exchange.getRequestHeaders().getFirst("Idempotency-Key");
        if (exchange.getRequestMethod().equals("POST") && COLLECTIONS.contains(collection)) {
            return key == null ? new Reply(400, "An Idempotency-Key is required.") : create(collection, key, body);
        }
        return switch (collection) {
            case "accounts" ->
                new Reply(
                        200,
                        Map.of(
                                "verified",
                                !String.valueOf(exchange.getRequestURI().getQuery())
                                        .startsWith("former-")));
            case "sla" -> new Reply(200, Map.of("hours", 8));
            default -> new Reply(404, "There is no such collection.");
        };
    }

    private synchronized Reply create(String collection, String key, String body) {
        try (PreparedStatement insert = database.prepareStatement(
                "INSERT INTO records (key, collection, body) VALUES (?, ?, ?) ON CONFLICT (key) DO UPDATE SET key = key RETURNING id, body")) {
            insert.setString(1, key);
            insert.setString(2, collection);
            insert.setString(3, body);
            try (ResultSet row = insert.executeQuery()) {
                row.next();
                return row.getString(2).equals(body)
                        ? new Reply(201, Map.of("id", "IT-" + row.getLong(1)))
                        : new Reply(422, "That key was used for another request.");
            }
        } catch (SQLException e) {
            return new Reply(500, String.valueOf(e.getMessage()));
        }
    }

    @Override
    public void close() throws SQLException {
        server.stop(0);
        threads.shutdown();
        database.close();
    }
}
