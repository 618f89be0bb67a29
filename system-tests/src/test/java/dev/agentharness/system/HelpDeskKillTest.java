package dev.agentharness.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.Caller;
import dev.agentharness.core.Effect;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.StepInterceptor;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.examples.helpdesk.HelpDesk;
import dev.agentharness.examples.helpdesk.HelpDeskSkills;
import dev.agentharness.examples.helpdesk.StandInModel;
import dev.agentharness.examples.helpdesk.Ticket;
import dev.agentharness.examples.helpdesk.TicketService;
import dev.agentharness.graph.Graph;
import java.net.URI;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HelpDeskKillTest {
    private static final Ticket REQUEST = Ticket.of("ann", "My screen is broken");
    private static final RunOptions OPTIONS = RunOptions.id("t").caller(Caller.of("", "ann", HelpDeskSkills.EMPLOYEE));

    @TempDir
    Path folder;

    /** Stops after the ticket is open and before that is recorded. */
    public static void main(String[] args) {
        Path folder = Path.of(args[0]);
        StepInterceptor stopAfterWrite = (step, next) -> {
            Object result = next.call();
            if (step.effect() != Effect.READ_ONLY) {
                System.out.println("written");
                Thread.sleep(Long.MAX_VALUE);
            }
            return result;
        };
        HarnessRuntime.builder()
                .store(RunStore.sqlite(folder.resolve("runs.db")))
                .intercept(stopAfterWrite)
                .build()
                .run(helpDesk(URI.create(args[1])), REQUEST, OPTIONS);
    }

    private static Graph<Ticket> helpDesk(URI service) {
        return HelpDesk.graph(new StandInModel(), new HelpDeskSkills(service));
    }

    private void sql(String statement, int rows) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("runs.db"));
                Statement update = connection.createStatement()) {
            assertThat(update.executeUpdate(statement)).isEqualTo(rows);
        }
    }

    /** Spoiling the first node's entry shows that a resume from the snapshot does not read it. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "UPDATE harness_snapshots SET data = data",
                "DELETE FROM harness_snapshots",
                "UPDATE harness_snapshots SET data = CAST('{broken' AS blob)",
                "UPDATE harness_entries SET value = CAST('{\"next\":\"nowhere\",\"change\":{\"fields\":{\"intent\":{\"set\":\"INCIDENT\"}}}}' AS blob) WHERE path = 'route#1'"
            })
    void aKilledRunGivesTheSameResultWithOrWithoutItsSnapshot(String meddling) throws Exception {
        try (TicketService service = new TicketService(folder.resolve("tickets.db"))) {
            try (Child child = Child.start(HelpDeskKillTest.class, folder, service.address())) {
                child.await("written");
            }
            sql(meddling, 1);
            try (HarnessRuntime runtime = HarnessRuntime.open(folder.resolve("runs.db"))) {
                assertThat(runtime.run(helpDesk(service.address()), REQUEST, OPTIONS)
                                .output()
                                .draft())
                        .isEqualTo("We opened ticket IT-1. Expect a reply within 8 hours.");
            }
            assertThat(service.all("tickets")).hasSize(1);
        }
    }
}
