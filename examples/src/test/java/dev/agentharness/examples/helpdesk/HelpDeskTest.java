package dev.agentharness.examples.helpdesk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.Caller;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.Reason;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.RunStatus;
import dev.agentharness.graph.Graph;
import dev.agentharness.skills.SkillResult;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class HelpDeskTest {
    private static final List<String> REQUESTS =
            List.of("My screen is broken", "How do I use the VPN?", "My phone was stolen", "I am locked out");

    @TempDir
    Path folder;

    private static RunOptions as(String user) {
        return RunOptions.id(user).caller(Caller.of("", user, HelpDeskSkills.EMPLOYEE));
    }

    private static Graph<Ticket> graph(TicketService service) {
        return HelpDesk.graph(new StandInModel(), new HelpDeskSkills(service.address()));
    }

    private HarnessRuntime runtime() {
        return HarnessRuntime.open(folder.resolve("runs.db"));
    }

    @Test
    void aReplyThatIsDroppedAfterTheCommitLeavesOneTicket() throws Exception {
        AtomicInteger posts = new AtomicInteger();
        try (TicketService service = new TicketService(
                        folder.resolve("t.db"),
                        collection -> collection.equals("tickets") && posts.incrementAndGet() == 1
                                ? TicketService.Fault.DROP_REPLY
                                : TicketService.Fault.NONE);
                HarnessRuntime runtime = runtime()) {
            assertThat(runtime.run(graph(service), Ticket.of("ann", REQUESTS.get(0)), as("ann"))
                            .output()
                            .number())
                    .isEqualTo("IT-1");
            assertThat(posts).hasValue(2);
            assertThat(service.all("tickets")).hasSize(1);
        }
    }

    @Test
    void nobodyResetsAnotherAccountOrActsWithoutTheRole() throws Exception {
        try (TicketService service = new TicketService(folder.resolve("t.db"));
                HarnessRuntime runtime = runtime()) {
            assertThat(runtime.run(graph(service), Ticket.of("bob", "I am locked out"), as("ann"))
                            .reason()
                            .path())
                    .isEqualTo("review#1/answer");
            assertThat(runtime.run(graph(service), Ticket.of("ann", REQUESTS.get(1)))
                            .reason()
                            .code())
                    .isEqualTo(SkillResult.FORBIDDEN);
            assertThat(new HelpDeskSkills(service.address()).all())
                    .hasSize(8)
                    .noneMatch(skill -> skill.spec().allows(Caller.ANONYMOUS));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {12, 200})
    void aThousandTicketsWithFaultsEachEndOrWaitAndNoneIsMixedUpOrDoubled(int atOnce) throws Exception {
        Random random = new Random(atOnce);
        AtomicInteger faults = new AtomicInteger();
        ExecutorService users = Executors.newFixedThreadPool(atOnce);
        try (TicketService service = new TicketService(
                        folder.resolve("t.db"),
                        collection -> random.nextInt(20) > 0
                                ? TicketService.Fault.NONE
                                : faults.incrementAndGet() % 2 == 0
                                        ? TicketService.Fault.DROP_REPLY
                                        : TicketService.Fault.UNAVAILABLE);
                HarnessRuntime runtime = runtime()) {
            Graph<Ticket> graph = graph(service);
            List<Future<RunResult<Ticket>>> results = users.invokeAll(IntStream.range(0, 1_000)
                    .<Callable<RunResult<Ticket>>>mapToObj(i -> () ->
                            runtime.run(graph, Ticket.of("u" + i, REQUESTS.get(i % 4) + " (u" + i + ")"), as("u" + i)))
                    .toList());

            Map<String, JsonNode> tickets = service.all("tickets");
            Map<String, String> notices = new HashMap<>();
            service.all("notices")
                    .values()
                    .forEach(notice -> assertThat(notices.put(
                                    notice.get("user").asString(),
                                    notice.get("text").asString()))
                            .isNull());
            int completed = 0;
            for (Future<RunResult<Ticket>> future : results) {
                RunResult<Ticket> result = future.get();
                assertThat(result.reason().kind())
                        .isIn(Reason.Kind.FINISHED, Reason.Kind.ANSWER, Reason.Kind.UNKNOWN_OUTCOME);
                RunHandle<JsonNode> run = runtime.handle(result.id());
                Ticket state = graph.history(run).stateAt(run.history().size());
                assertThat(state.text()).endsWith("(" + result.id() + ")");
                if (!state.number().isEmpty()) {
                    assertThat(tickets.get(state.number()).get("summary").asString())
                            .isEqualTo(state.text());
                    assertThat(state.draft()).contains(state.number() + ".");
                }
                if (result.status() == RunStatus.COMPLETED) {
                    completed++;
                    assertThat(notices).containsEntry(result.id(), state.draft());
                }
            }
            assertThat(tickets.values())
                    .extracting(ticket -> ticket.get("user"))
                    .doesNotHaveDuplicates()
                    .hasSizeGreaterThan(490);
            assertThat(service.all("comments").values())
                    .extracting(comment -> comment.get("ticket"))
                    .doesNotHaveDuplicates();
            assertThat(service.all("resets")).isEmpty();
            assertThat(completed).isBetween(490, 500);
            assertThat(faults).hasValueGreaterThan(80);
        } finally {
            users.shutdown();
        }
    }

    @Test
    void aReviewWaitsAcrossARestartAndAReleaseThatAddsAField() throws Exception {
        try (TicketService service = new TicketService(folder.resolve("t.db"))) {
            try (HarnessRuntime runtime = runtime()) {
                assertThat(runtime.run(graph(service), Ticket.of("ann", REQUESTS.get(2)), as("ann"))
                                .status())
                        .isEqualTo(RunStatus.WAITING);
            }
            // Makes it the run of a release whose Ticket had no notes.
            try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("runs.db"));
                    Statement sql = connection.createStatement()) {
                for (String[] place : new String[][] {{"harness_entries", "value"}, {"harness_snapshots", "data"}}) {
                    assertThat(sql.executeUpdate(
                                    "UPDATE %1$s SET %2$s = CAST(replace(CAST(%2$s AS text), ',\"notes\":[]', '') AS blob) WHERE instr(CAST(%2$s AS text), '\"notes\"')"
                                            .formatted(place[0], place[1])))
                            .isEqualTo(1);
                }
            }
            try (HarnessRuntime runtime = runtime()) {
                RunHandle<Ticket> run = runtime.start(graph(service), Ticket.of("ann", REQUESTS.get(2)), as("ann"));
                runtime.answer(run.pending().get(0).id(), new Ticket.Review(true, "Fine."), "lead");
                assertThat(run.result().output().notes()).containsExactly("Fine.");
            }
            assertThat(service.all("tickets")).hasSize(1);
        }
    }

    @Test
    void aRequestThatCallsItselfVerifiedIsCheckedAllTheSame() throws Exception {
        try (TicketService service = new TicketService(folder.resolve("t.db"));
                HarnessRuntime runtime = runtime()) {
            Ticket claimed = Ticket.of("bob", REQUESTS.get(0)).withVerified(true);

            assertThat(runtime.run(graph(service), claimed, as("ann")).status()).isEqualTo(RunStatus.WAITING);
            assertThat(service.all("tickets")).isEmpty();
        }
    }
}
