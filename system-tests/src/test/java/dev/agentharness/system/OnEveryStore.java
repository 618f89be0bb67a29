package dev.agentharness.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.PendingRequest;
import dev.agentharness.core.RunContext;
import dev.agentharness.core.RunFilter;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.RunStatus;
import dev.agentharness.testkit.TestClock;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The set-up of tests that must hold on all three stores. */
@ParameterizedClass
@EnumSource(Stores.Kind.class)
abstract class OnEveryStore {
    static final Duration DAYS = Duration.ofDays(3);
    static final RunOptions ID = RunOptions.id("r");

    @Parameter
    Stores.Kind kind;

    @TempDir
    Path folder;

    Stores stores;
    HarnessRuntime runtime;
    final TestClock clock = TestClock.manual();
    final List<String> done = new CopyOnWriteArrayList<>();
    private final List<HarnessRuntime> opened = new ArrayList<>();

    @BeforeEach
    void openRuntime() {
        stores = Stores.create(kind, folder);
        runtime = another(builder -> builder);
    }

    @AfterEach
    void closeRuntimes() {
        opened.forEach(HarnessRuntime::close);
    }

    /** Another replica on the same database. */
    HarnessRuntime another(UnaryOperator<HarnessRuntime.Builder> settings) {
        opened.add(settings.apply(stores.runtime().clock(clock)).build());
        return opened.get(opened.size() - 1);
    }

    static Flow<String, String> flow(RunContext.Body<?> body) {
        return Flow.of("f", String.class, String.class, (in, run) -> String.valueOf(body.run(run)));
    }

    @SafeVarargs
    static List<String> parallel(RunContext run, RunContext.Body<String>... branches) {
        return run.parallel("p", List.of(branches));
    }

    String write(RunContext run, String name) {
        return run.step(name, Effect.AT_MOST_ONCE, String.class, step -> done.add(name) ? name : "");
    }

    static String ask(RunContext run, String name) {
        return run.ask(name, name + "?", String.class, DAYS);
    }

    PendingRequest request(String path) {
        Supplier<Optional<PendingRequest>> find = () -> runtime.pending(RunFilter.all()).items().stream()
                .filter(request -> request.path().equals(path))
                .findFirst();
        eventually(() -> find.get().isPresent());
        return find.get().orElseThrow();
    }

    void answer(String path, Object value) {
        runtime.answer(request(path).id(), value, "test");
    }

    static RunResult<String> resumeChanged(RunHandle<String> run) {
        run.pause();
        eventually(() -> run.status() == RunStatus.PAUSED);
        return run.resume(RunOptions.defaults().allowChangedSteps()).result();
    }

    static void eventually(BooleanSupplier condition) {
        for (int tries = 0; !condition.getAsBoolean(); tries++) {
            assertThat(tries).as("waiting for a condition").isLessThan(12_000);
            LockSupport.parkNanos(5_000_000);
        }
    }
}
