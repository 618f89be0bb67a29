package dev.agentharness.examples.sales;

import dev.agentharness.llm.ChatModel;
import dev.agentharness.loop.Agent;
import dev.agentharness.loop.Checking;
import dev.agentharness.loop.Plan;
import dev.agentharness.loop.Planning;
import dev.agentharness.loop.Strategy;
import dev.agentharness.skills.sql.SqlSkill;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Queries a table, drafts a report, and checks the draft against the figures before anyone sees it. */
public final class SalesReport {
    private SalesReport() {}

    public static Agent<String> agent(ChatModel model, ChatModel checker, Path database) {
        return Agent.builder("sales-report")
                .instructions("You write short sales reports. Every figure must come from the table.")
                .model(model)
                .skills(SqlSkill.sqlite("sql", "Queries the table sales(region, month, amount)", database))
                .strategy(Strategy.pdca(
                        Planning.defaults(),
                        Checking.defaults().withChecker(checker).withRule(SalesReport::hasRows)))
                .build();
    }

    /** Code checks are cheap and certain, so they come before the model's. */
    private static List<String> hasRows(Plan.Task task, JsonNode output) {
        return "sql".equals(task.skill()) && output.path("rows").isEmpty()
                ? List.of("The query found no rows.")
                : List.of();
    }

    public static Path createSample(Path database) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + database.toUri());
                Statement statement = connection.createStatement()) {
            statement.executeUpdate("""
                    CREATE TABLE sales (region TEXT, month TEXT, amount INTEGER);
                    INSERT INTO sales VALUES ('North', '2026-11', 120), ('North', '2026-12', 180), ('South', '2026-11', 90), ('South', '2026-12', 60)""");
        }
        return database;
    }
}
