package dev.agentharness.examples.helpdesk;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** A small ticket system in a SQLite file of its own, standing for the one that a company already has. */
public record TicketSystem(Path file) {
    /** Opens a ticket, or finds the one that this key already opened. */
    public String open(String summary, String idempotencyKey) throws SQLException {
        try (Connection connection = connect();
                PreparedStatement insert = connection.prepareStatement(
                        "INSERT INTO tickets (key, summary) VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET key = key RETURNING id")) {
            insert.setString(1, idempotencyKey);
            insert.setString(2, summary);
            try (ResultSet row = insert.executeQuery()) {
                row.next();
                return "IT-" + row.getLong(1);
            }
        }
    }

    public List<String> summaries() throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("SELECT summary FROM tickets ORDER BY id")) {
            List<String> summaries = new ArrayList<>();
            while (rows.next()) {
                summaries.add(rows.getString(1));
            }
            return summaries;
        }
    }

    private Connection connect() throws SQLException {
        Connection connection = DriverManager.getConnection("jdbc:sqlite:" + file.toUri());
        try (Statement statement = connection.createStatement()) {
            statement.execute(
                    "CREATE TABLE IF NOT EXISTS tickets (id INTEGER PRIMARY KEY, key TEXT UNIQUE, summary TEXT)");
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
        return connection;
    }
}
