package dev.agentharness.system;

import static dev.agentharness.testkit.ScriptedModel.call;
import static dev.agentharness.testkit.ScriptedModel.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.Bounds;
import dev.agentharness.core.Caller;
import dev.agentharness.core.Effect;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.PendingRequest;
import dev.agentharness.core.Resolution;
import dev.agentharness.core.RunContext;
import dev.agentharness.core.RunFilter;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.error.RefusedException;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.graph.Graph;
import dev.agentharness.llm.ChatReply;
import dev.agentharness.llm.Message;
import dev.agentharness.llm.StopReason;
import dev.agentharness.loop.Agent;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillSpec;
import dev.agentharness.testkit.ScriptedModel;
import dev.agentharness.testkit.TestClock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Runs that an earlier build stored must open and go on. The fixture is frozen once its format is released; until then,
 * {@code -Dfixture=regenerate} writes it anew.
 */
class StoredFormatTest {
    private static final Path FIXTURE = Path.of("src/test/resources/format-1.db");
    private static final Duration CENTURY = Duration.ofDays(36_500);
    private static final List<String> RUNS =
            List.of("completed", "asking", "answered", "sleeping", "unknown", "failed", "bounded");

    record Case(String name, List<String> log) {}

    record Lookup(String user) {}

    @TempDir
    Path folder;

    /** Every step tells when it ran, so that the result shows which came from the fixture. */
    private static Graph<Case> graph(String when) {
        Agent<String> agent = Agent.builder("agent")
                .model(
                        when.equals("then")
                                ? ScriptedModel.of(call("look_up", new Lookup("ann")), text("then"))
                                : (request, context) -> ChatReply.of(
                                        Message.assistant(
                                                request.messages().get(2).text()),
                                        StopReason.COMPLETE,
                                        null,
                                        "m"))
                .skills(Skill.of(
                        SkillSpec.of("look_up", "Finds", Effect.IDEMPOTENT),
                        Lookup.class,
                        String.class,
                        (in, context) -> when))
                .build();
        BiFunction<Case, String, Case> log = (state, line) -> new Case(
                state.name(),
                Stream.concat(state.log().stream(), Stream.of(line)).toList());
        return Graph.builder("fixture", Case.class)
                .node("agent", agent, Case::name, log)
                .node(
                        "trouble",
                        (state, run) -> log.apply(
                                state,
                                run.parallel(
                                                "p",
                                                List.<RunContext.Body<String>>of(
                                                        branch -> trouble(state.name(), when, branch)))
                                        .get(0)))
                .edge(Graph.START, "agent")
                .edge("agent", "trouble")
                .edge("trouble", Graph.END)
                .snapshotEvery(1)
                .build();
    }

    private static String trouble(String name, String when, RunContext run) {
        if (name.startsWith("a")) {
            return run.ask("q", name, String.class, CENTURY);
        }
        run.sleep("nap", name.equals("sleeping") ? CENTURY : Duration.ZERO);
        return run.step("w", Effect.AT_MOST_ONCE, String.class, step -> {
            if (when.equals("then") && !name.equals("completed")) {
                throw name.equals("unknown") ? new IOException("no reply") : new RefusedException("closed");
            }
            return when;
        });
    }

    private static void reply(HarnessRuntime runtime, String id, String text) {
        PendingRequest request = runtime.pending(RunFilter.all().id(id)).items().get(0);
        if (request.kind() == PendingRequest.Kind.QUESTION) {
            runtime.answer(request.id(), text, "test");
        } else {
            runtime.resolve(request.id(), Resolution.done(text), "test");
        }
    }

    @BeforeAll
    static void regenerateIfAsked() throws IOException {
        if (!"regenerate".equals(System.getProperty("fixture"))) {
            return;
        }
        Path file = Files.createTempDirectory(Path.of("target"), "fixture").resolve("runs.db");
        try (HarnessRuntime runtime = HarnessRuntime.open(file)) {
            RUNS.forEach(id -> runtime.run(
                    graph("then"),
                    new Case(id, List.of()),
                    RunOptions.id(id)
                            .caller(Caller.of("acme", "ann", "admin"))
                            .conversation("chat-" + id)
                            .bounds(Bounds.defaults().withTurns(id.equals("bounded") ? 1 : 9))));
        }
        try (HarnessRuntime runtime = HarnessRuntime.open(file)) {
            reply(runtime, "answered", "then");
        }
        Files.copy(file, FIXTURE, StandardCopyOption.REPLACE_EXISTING);
    }

    @ParameterizedTest
    @EnumSource(names = {"SQLITE", "POSTGRES"})
    void everyStoredRunOpensAndGoesOn(Stores.Kind kind) throws Exception {
        Path file = Files.copy(FIXTURE, folder.resolve("runs.db"));
        Stores stores = Stores.at(kind == Stores.Kind.SQLITE ? file.toString() : copyToPostgres(file));
        try (HarnessRuntime runtime =
                stores.runtime().flows(graph("now")).clock(TestClock.skipping()).build()) {
            assertThat(runtime.conversation("acme", "chat-completed")).hasSize(1);
            reply(runtime, "asking", "now");
            reply(runtime, "unknown", "by hand");
            runtime.handle("acme", "failed").resume().result();
            runtime.handle("acme", "bounded")
                    .resume(RunOptions.defaults().bounds(Bounds.defaults()))
                    .result();

            assertThat(RUNS.stream()
                            .map(id -> id
                                    + runtime.handle("acme", id)
                                            .as(Case.class)
                                            .result()
                                            .output()
                                            .log()))
                    .containsExactly(
                            "completed[then, then]",
                            "asking[then, now]",
                            "answered[then, then]",
                            "sleeping[then, now]",
                            "unknown[then, by hand]",
                            "failed[then, now]",
                            "bounded[then, now]");
        }
    }

    /** Also shows that the published DDL, applied by hand, gives a schema that the store accepts. */
    private static String copyToPostgres(Path file) throws SQLException {
        String url = Postgres.shared().newSchema();
        try (Connection from = DriverManager.getConnection("jdbc:sqlite:" + file);
                Connection to = DriverManager.getConnection(url);
                Statement ddl = to.createStatement()) {
            ddl.execute(RunStore.postgresMigrations().get(0));
            for (String table : List.of("runs", "entries", "inbox", "requests", "snapshots", "turns")) {
                copy(from, to, "harness_" + table);
            }
        }
        return url;
    }

    private static void copy(Connection from, Connection to, String table) throws SQLException {
        try (Statement select = from.createStatement();
                ResultSet rows = select.executeQuery("SELECT * FROM " + table)) {
            ResultSetMetaData columns = rows.getMetaData();
            try (PreparedStatement insert = to.prepareStatement(
                    "INSERT INTO " + table + " VALUES (?" + ", ?".repeat(columns.getColumnCount() - 1) + ")")) {
                while (rows.next()) {
                    for (int i = 1; i <= columns.getColumnCount(); i++) {
                        insert.setObject(
                                i,
                                columns.getColumnName(i).equals("finished")
                                        ? (Object) rows.getBoolean(i)
                                        : rows.getObject(i));
                    }
                    insert.executeUpdate();
                }
            }
        }
    }
}
