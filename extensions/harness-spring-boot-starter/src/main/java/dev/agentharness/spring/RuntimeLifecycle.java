package dev.agentharness.spring;

import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.loop.Agent;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.context.SmartLifecycle;

/** Carries on stored runs once every bean is ready, and drains while every bean is still there. */
final class RuntimeLifecycle implements SmartLifecycle {
    /** That of the web server's graceful stop, which waits for requests that are themselves waiting for runs. */
    private static final int PHASE = DEFAULT_PHASE - 1024;

    private static final Logger log = LoggerFactory.getLogger(RuntimeLifecycle.class);

    private final HarnessRuntime runtime;
    private final ListableBeanFactory beans;
    private volatile boolean running;

    RuntimeLifecycle(HarnessRuntime runtime, ListableBeanFactory beans) {
        this.runtime = runtime;
        this.beans = beans;
    }

    @Override
    public void start() {
        List<Flow<?, ?>> flows = new ArrayList<>();
        beans.getBeansOfType(Flow.class).values().forEach(flows::add);
        for (Agent<?> agent : beans.getBeansOfType(Agent.class).values()) {
            Flow<?, ?> turns = agent.messages();
            if (flows.stream().noneMatch(flow -> flow.name().equals(turns.name()))) {
                flows.add(turns);
            }
        }
        runtime.register(flows.toArray(Flow<?, ?>[]::new));
        running = true;
    }

    @Override
    public void stop() {
        running = false;
        log.info("Letting started writes finish, and releasing runs to the next instance");
        runtime.close();
    }

    /** On a thread of its own, so that the web server stops taking requests meanwhile. */
    @Override
    public void stop(Runnable done) {
        new Thread(() -> SmartLifecycle.super.stop(done), "harness-stop").start();
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** A closed runtime cannot start again, and Spring's test framework pauses the contexts that it caches. */
    @Override
    public boolean isPauseable() {
        return false;
    }

    @Override
    public int getPhase() {
        return PHASE;
    }
}
