package dev.agentharness.benchmarks.wide;

import static java.util.Objects.requireNonNull;

import dev.agentharness.benchmarks.common.Contender;
import dev.agentharness.benchmarks.common.Work;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.mcp.McpConnection;
import dev.agentharness.mcp.McpHttpServer;
import dev.agentharness.mcp.McpService;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillCaller;
import dev.agentharness.skills.SkillRegistry;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;

/** Our client calling our server over HTTP, each with its own runs. */
record McpJobs(HarnessRuntime runtime) {

    Contender.Run calls(int calls, int kilobytes) {
        SkillRegistry remote = SkillRegistry.of(
                serve(List.of(AgentJobs.skill("read", kilobytes))).connect().skills());
        Flow<Integer, Long> flow = Flow.of(
                "remote",
                Integer.class,
                Long.class,
                (count, run) -> IntStream.range(0, count)
                        .mapToLong(i -> requireNonNull(SkillCaller.call(run, "call-" + i, remote, "read", "{\"key\":1}")
                                        .value())
                                .asString()
                                .length())
                        .sum());
        return () ->
                Work.expect(1024L * calls * kilobytes, runtime.run(flow, calls).output());
    }

    Contender.Run listing(int skills) {
        McpConnection.Builder server = serve(IntStream.range(0, skills)
                .mapToObj(i -> AgentJobs.skill("s" + i, 1))
                .toList());
        return () -> {
            try (McpConnection client = server.connect()) {
                Work.expect(skills, client.skills().size());
            }
        };
    }

    private McpConnection.Builder serve(List<? extends Skill<?, ?>> skills) {
        String token = UUID.randomUUID().toString();
        McpHttpServer server = McpService.builder("wide-" + token)
                .skills(SkillRegistry.of(skills))
                .build()
                .http(runtime, token)
                .start();
        return McpConnection.http(server.url().toString(), Map.of("Authorization", "Bearer " + token))
                .trustHints();
    }
}
