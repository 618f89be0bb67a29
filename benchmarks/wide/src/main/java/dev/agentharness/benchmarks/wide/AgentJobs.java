package dev.agentharness.benchmarks.wide;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import dev.agentharness.benchmarks.common.Contender;
import dev.agentharness.benchmarks.common.Work;
import dev.agentharness.core.Effect;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.event.Subscription;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.ChatReply;
import dev.agentharness.llm.ChatRequest;
import dev.agentharness.llm.Message;
import dev.agentharness.llm.OpenAiChatModel;
import dev.agentharness.llm.StopReason;
import dev.agentharness.llm.ToolCall;
import dev.agentharness.loop.Agent;
import dev.agentharness.loop.ContextPolicy;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillSpec;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Agents through the Java API, with an instant model. */
record AgentJobs(HarnessRuntime runtime) {
    record Key(int key) {}

    Contender.Run streaming(int tokens) throws IOException {
        byte[] body = ("data: {\"choices\":[{\"index\":0,\"delta\":{\"content\":\"word \"}}]}\n\n".repeat(tokens)
                        + "data: {\"choices\":[{\"index\":0,\"delta\":{},\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]\n\n")
                .getBytes(UTF_8);
        Semaphore listening = new Semaphore(0);
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            listening.acquireUninterruptibly();
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
        server.start();
        Agent<String> agent = Agent.builder("stream")
                .model(OpenAiChatModel.builder()
                        .baseUrl("http://127.0.0.1:" + server.getAddress().getPort())
                        .model("m")
                        .build())
                .build();
        return () -> {
            RunHandle<String> run = runtime.start(agent, "Go");
            LongAdder heard = new LongAdder();
            try (Subscription events = run.events(
                    0,
                    event -> heard.add(
                            event.type() == EventType.TEXT_DELTA
                                    ? event.value().asString().length()
                                    : 0))) {
                listening.release();
                Work.expect(tokens * 5, run.result().output().length());
                events.catchUp();
            }
            Work.expect(tokens * 5L, heard.sum());
            server.stop(0);
        };
    }

    Contender.Run skills(int count) {
        ChatModel model = model(request -> switch (request.messages().size()) {
            case 1 -> Message.assistant("", ToolCall.of("a", "search_skills", "{\"query\":\"s7\"}"));
            case 3 -> Message.assistant("", ToolCall.of("b", "s7", "{\"key\":1}"));
            default -> Message.assistant(request.messages().get(4).text());
        });
        return () -> Work.expect(
                Work.payload(1),
                runtime.run(
                                Agent.builder("skills")
                                        .model(model)
                                        .context(ContextPolicy.defaults().withSearchAbove(10))
                                        .skills(IntStream.range(0, count)
                                                .mapToObj(i -> skill("s" + i, 1))
                                                .toList())
                                        .build(),
                                "Go")
                        .output());
    }

    Contender.Run loop(int turns, int kilobytes, ContextPolicy policy) {
        AtomicInteger calls = new AtomicInteger();
        Agent<String> agent = Agent.builder("loop")
                .context(policy)
                .maxSteps(turns + 1)
                .skills(skill("read", kilobytes))
                .model(model(request -> {
                    if (request.tools().isEmpty()) {
                        return Message.assistant("A summary.");
                    }
                    String last = request.messages()
                            .get(request.messages().size() - 1)
                            .text();
                    Work.expect(true, calls.get() == 0 || last.startsWith(Work.payload(calls.get())));
                    Work.expect(true, request.estimatedTokens() <= policy.windowTokens());
                    return calls.incrementAndGet() > turns
                            ? Message.assistant("Done")
                            : Message.assistant("", ToolCall.of("c" + calls, "read", "{\"key\":" + calls + "}"));
                }))
                .build();
        return () -> Work.expect("Done", runtime.run(agent, "Go").output());
    }

    Contender.Run conversation(int turns) {
        Agent<String> agent = Agent.builder("chat")
                .model(model(request -> Message.assistant(
                        request.messages().size() + " " + Work.payload(1).substring(0, 200))))
                .build();
        RunOptions chat = RunOptions.defaults().conversation(UUID.randomUUID().toString());
        IntStream.range(0, turns)
                .forEach(turn -> runtime.run(agent, "Tell me more", chat).output());
        return () -> Work.expect(true, runtime.run(agent, "And?", chat).output().startsWith(2 * turns + 1 + " "));
    }

    static Skill<Key, String> skill(String name, int kilobytes) {
        return Skill.of(
                SkillSpec.of(name, "Reads " + name, Effect.READ_ONLY),
                Key.class,
                String.class,
                (in, context) -> Work.payload(in.key()).repeat(kilobytes));
    }

    private static ChatModel model(Function<ChatRequest, Message> rule) {
        return (request, context) -> ChatReply.of(rule.apply(request), StopReason.COMPLETE, null, "rules");
    }
}
