package dev.agentharness.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.Reason;
import dev.agentharness.core.Resolution;
import dev.agentharness.core.RunFilter;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.Step;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.store.RunStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What needs a second process, on the two stores that processes can share. */
@ParameterizedClass
@EnumSource(names = {"SQLITE", "POSTGRES"})
class ProcessesTest {
    private static final RunOptions ID = RunOptions.id("r");

    @Parameter
    Stores.Kind kind;

    @TempDir
    Path folder;

    private Stores stores;
    private Ledger ledger;

    @BeforeEach
    void create() {
        stores = Stores.create(kind, folder);
        ledger = new Ledger(folder.resolve("ledger"));
    }

    /** The input names the step in which a child stops until it is told to go on. */
    private static Flow<String, String> flow(Ledger ledger, boolean inChild) {
        return Flow.of("f", String.class, String.class, (stopIn, run) -> {
            StringBuilder output = new StringBuilder();
            for (Effect effect : Effect.values()) {
                Step<String> described = Step.of(effect.name(), effect, String.class)
                        .reconcile(step -> ledger.lines().contains("reconcile says no")
                                ? Resolution.notDone("absent")
                                : Resolution.unknown());
                output.append(run.step(described, step -> {
                    ledger.add(effect + " " + step.idempotencyKey());
                    if (inChild && stopIn.equals(effect.name())) {
                        System.out.println("stopped");
                        System.in.read();
                    }
                    return inChild ? "c" : "p";
                }));
            }
            return output + run.ask("q", "?", String.class, Duration.ofDays(1));
        });
    }

    public static void main(String[] args) throws Exception {
        HarnessRuntime runtime = Stores.at(args[0]).runtime().closeOnShutdown().build();
        System.out.println("result "
                + runtime.run(flow(new Ledger(Path.of(args[1])), true), args[2], ID)
                        .status());
        Thread.sleep(Long.MAX_VALUE);
    }

    private Child child(String stopIn) throws IOException {
        return Child.start(ProcessesTest.class, stores.address(), ledger.file(), stopIn);
    }

    private void killIn(String step) throws IOException {
        try (Child child = child(step)) {
            child.await("stopped");
        }
    }

    private HarnessRuntime replica() {
        return stores.runtime().flows(flow(ledger, false)).build();
    }

    private static String finish(HarnessRuntime runtime) {
        OnEveryStore.eventually(() -> runtime.pending(RunFilter.all()).items().stream()
                .anyMatch(request -> request.path().equals("q")));
        runtime.answer(runtime.pending(RunFilter.all()).items().get(0).id(), "!", "test");
        return runtime.handle("r").result().output().asString();
    }

    private List<String> lines(String effect) {
        return ledger.lines().stream().filter(line -> line.startsWith(effect)).toList();
    }

    @Test
    void aRegisteredFlowRecoversByItselfAndRepeatsAnIdempotentWriteWithItsKey() throws IOException {
        killIn("IDEMPOTENT");
        try (HarnessRuntime runtime = replica()) {
            assertThat(finish(runtime)).isEqualTo("cpp!");
        }
        assertThat(lines("READ_ONLY")).hasSize(1);
        assertThat(lines("IDEMPOTENT"))
                .hasSize(2)
                .containsOnly(lines("IDEMPOTENT").get(0));
    }

    @Test
    void notDoneIsActedOnWhereTheProcessIsKnownToHaveEnded() throws IOException {
        killIn("AT_MOST_ONCE");
        ledger.add("reconcile says no");
        try (HarnessRuntime runtime = replica()) {
            assertThat(runtime.handle("r").result().reason().kind())
                    .isEqualTo(kind == Stores.Kind.SQLITE ? Reason.Kind.ANSWER : Reason.Kind.UNKNOWN_OUTCOME);
        }
    }

    @Test
    void aQuestionOutlivesItsProcess() throws IOException {
        try (Child child = child("nowhere")) {
            assertThat(child.await("result")).isEqualTo("WAITING");
        }
        try (HarnessRuntime runtime = replica()) {
            assertThat(finish(runtime)).isEqualTo("ccc!");
        }
    }

    @Test
    void sigtermDrainsTheWriteAndTheNextProcessCarriesOn() throws Exception {
        try (Child child = child("IDEMPOTENT")) {
            child.await("stopped");
            child.signal("TERM");
            Thread.sleep(500);
            child.tell("go on");
            child.awaitExit();
        }
        try (HarnessRuntime runtime = replica()) {
            assertThat(finish(runtime)).startsWith("cc");
            assertThat(runtime.handle("r").history()).noneMatch(event -> event.type() == EventType.RUN_RECOVERED);
        }
        assertThat(ledger.lines()).hasSize(3);
    }

    @Test
    void aFrozenOwnerNeverCausesASecondWriteAndItsResultStillArrives() throws Exception {
        try (Child child = child("AT_MOST_ONCE")) {
            child.await("stopped");
            child.signal("STOP");
            ledger.add("reconcile says no");
            try (HarnessRuntime runtime = replica()) {
                // A file lock outlasts a freeze, and a lease does not.
                assertThat(runtime.handle("r")
                                .result(kind == Stores.Kind.SQLITE ? Duration.ofMillis(300) : Duration.ofMinutes(1))
                                .status())
                        .isEqualTo(kind == Stores.Kind.SQLITE ? RunStatus.RUNNING : RunStatus.WAITING);

                child.signal("CONT");
                child.tell("go on");

                assertThat(finish(runtime)).isEqualTo("ccc!");
            }
        }
        assertThat(lines("AT_MOST_ONCE")).hasSize(1);
    }

    @Test
    void aSecondRuntimeInTheOwnersJvmDoesNotMakeItLookDeadToOthers() throws Exception {
        Gate gate = new Gate();
        try (HarnessRuntime owner = stores.runtime().build()) {
            RunHandle<String> run =
                    owner.start(Flow.of("f", String.class, String.class, (in, context) -> gate.pass()), "nowhere", ID);
            try (RunStore neighbour = stores.open()) {
                neighbour.reap(neighbour.register());
            }
            try (Child child = child("nowhere")) {
                Thread.sleep(2_000);
                gate.open();

                assertThat(child.await("result")).isEqualTo("COMPLETED");
                assertThat(run.result().output()).isEqualTo("passed");
                assertThat(ledger.lines()).isEmpty();
            }
        }
    }

    @Test
    void aRunThatKeepsKillingItsOwnersIsPausedAndEndsOnceResumed() throws IOException {
        for (int owner = 0; owner < 4; owner++) {
            killIn("READ_ONLY");
        }
        try (HarnessRuntime runtime = replica()) {
            assertThat(runtime.handle("r").result().reason().kind()).isEqualTo(Reason.Kind.CRASH_LOOP);
            runtime.handle("r").resume();

            assertThat(finish(runtime)).isEqualTo("ppp!");
        }
    }

    @Test
    void processesThatStartTogetherShareOneSchemaAndOneRun() throws IOException {
        try (Child a = child("nowhere");
                Child b = child("nowhere");
                Child c = child("nowhere")) {
            assertThat(List.of(a.await("result"), b.await("result"), c.await("result")))
                    .containsOnly("WAITING");
        }
        assertThat(lines("AT_MOST_ONCE")).hasSize(1);
    }
}
