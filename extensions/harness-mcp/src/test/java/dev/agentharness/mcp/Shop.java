package dev.agentharness.mcp;

import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.error.RefusedException;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillCaller;
import dev.agentharness.skills.SkillRegistry;
import dev.agentharness.skills.SkillResult;
import dev.agentharness.skills.SkillSpec;
import jakarta.validation.constraints.NotBlank;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.JsonNode;

/** The service that the tests serve, in their own JVM or as a child process. */
final class Shop {
    static final String TOKEN = "a-token-for-the-tests";

    record Order(@NotBlank String item, BigDecimal price) {}

    record Nothing() {}

    final AtomicInteger writes = new AtomicInteger();

    McpService.Builder service() {
        return McpService.builder("shop")
                .skills(SkillRegistry.of(List.of(
                        Skill.of(spec("quote", Effect.READ_ONLY), Order.class, Order.class, (in, context) -> in),
                        Skill.of(spec("buy", Effect.AT_MOST_ONCE), Order.class, String.class, this::buy),
                        Skill.of(
                                spec("who", Effect.IDEMPOTENT),
                                Nothing.class,
                                String.class,
                                (in, context) -> context.caller().user()),
                        Skill.of(
                                spec("variable", Effect.READ_ONLY),
                                String.class,
                                String.class,
                                (name, context) -> String.valueOf(System.getenv(name))),
                        Skill.of(
                                spec("pid", Effect.READ_ONLY),
                                Nothing.class,
                                Long.class,
                                (in, context) -> ProcessHandle.current().pid()))))
                .flow(Flow.of("greet", String.class, String.class, (name, run) -> "Hello, " + name), "Greets")
                .flow(
                        Flow.of(
                                "approve",
                                String.class,
                                Boolean.class,
                                (what, run) -> run.ask("ok", what, Boolean.class, Duration.ofDays(1))),
                        "Asks a person")
                .flow(
                        Flow.of("broken", String.class, String.class, (in, run) -> {
                            throw new IllegalStateException("out of order");
                        }),
                        "Fails");
    }

    private String buy(Order order, Object context) {
        if (order.item().equals("unicorn")) {
            throw new RefusedException("Sold out");
        }
        writes.incrementAndGet();
        if (order.item().equals("glass")) {
            throw new IllegalStateException("Broke after paying");
        }
        if (order.item().equals("exit")) {
            Runtime.getRuntime().halt(1);
        }
        return "bought " + order.item();
    }

    private static SkillSpec spec(String name, Effect effect) {
        return SkillSpec.of(name, "The " + name + " skill", effect);
    }

    /** Calls a remote tool as a model would, in a run of its own. */
    static RunResult<SkillResult<JsonNode>> call(
            HarnessRuntime runtime, McpConnection server, String skill, String arguments) {
        return runtime.run(
                Flow.of(
                        "client-" + UUID.randomUUID(),
                        new TypeReference<String>() {},
                        new TypeReference<SkillResult<JsonNode>>() {},
                        (in, run) -> SkillCaller.call(run, "call", SkillRegistry.of(server.skills()), skill, in)),
                arguments);
    }

    static List<String> command() {
        return List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Shop.class.getName());
    }

    public static void main(String[] args) {
        try (HarnessRuntime runtime = HarnessRuntime.inMemory()) {
            new Shop().service().build().serveStdio(runtime, System.in, System.out);
        }
    }
}
