package dev.agentharness.llm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RetryPolicy;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.event.RunEvent;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class TransportTest {
    private static final Duration SHORT = Duration.ofMillis(150);
    private static final String DELTA = Wire.sse("{\"choices\":[{\"delta\":{\"content\":\"x\"}}]}");

    private final FakeServer server = FakeServer.answering(Wire.says("ok"));

    @AfterEach
    void close() throws IOException {
        server.close();
    }

    private void trickle(String first, String repeated) {
        server.handler = (request, reply) -> {
            reply.head(200).piece(first);
            while (true) {
                reply.piece(repeated);
                Thread.sleep(10);
            }
        };
    }

    @Test
    void eachTimeoutIsNamedAndKeepAlivesAreNoProgress() {
        trickle("", ": keep-alive\n\n");
        assertThatThrownBy(() -> Wire.CHAT
                        .model(server, builder -> builder.firstByteTimeout(SHORT))
                        .chat("Hi"))
                .hasMessageContaining("first-byte timeout");
        trickle(DELTA, Wire.sse("{\"choices\":[{\"delta\":{}}]}"));
        assertThatThrownBy(() -> Wire.CHAT
                        .model(server, builder -> builder.idleTimeout(SHORT))
                        .chat("Hi"))
                .hasMessageContaining("idle timeout");
        trickle("", DELTA);
        assertThatThrownBy(() -> Wire.CHAT
                        .model(server, builder -> builder.totalTimeout(SHORT))
                        .chat("Hi"))
                .hasMessageContaining("total timeout");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void cancellingARunOrInterruptingAThreadClosesTheSocket(boolean inRun) throws Exception {
        CountDownLatch reached = new CountDownLatch(1);
        CountDownLatch closed = new CountDownLatch(1);
        server.handler = (request, reply) -> {
            reached.countDown();
            reply.hang();
            closed.countDown();
        };
        ChatModel model = ModelRouter.of(Wire.CHAT.model(server));
        try (HarnessRuntime runtime = HarnessRuntime.inMemory()) {
            if (inRun) {
                RunHandle<String> run = runtime.start(asking(model), "Hi");
                reached.await();
                run.cancel();
                assertThat(run.result().status()).isEqualTo(RunStatus.CANCELLED);
            } else {
                CompletableFuture<Throwable> thrown = new CompletableFuture<>();
                Thread caller = new Thread(() -> thrown.complete(catchThrowable(() -> model.chat("Hi"))));
                caller.start();
                reached.await();
                caller.interrupt();
                assertThat(thrown.join()).isInstanceOf(CancellationException.class);
            }
        }
        assertThat(closed.await(1, TimeUnit.MINUTES)).isTrue();
        assertThat(server.requests).hasSize(1);
    }

    static Flow<String, String> asking(ChatModel model) {
        return Flow.of(
                "ask",
                String.class,
                String.class,
                (text, run) -> run.step("turn", Effect.READ_ONLY, String.class, step -> {
                    ChatReply reply = model.chat(ChatRequest.of(Message.user(text)), CallContext.of(step));
                    step.report(reply.spend());
                    return reply.text();
                }));
    }

    @Test
    void connectionsAreReusedAndOneThatTheServerClosedIsReplaced() throws IOException {
        server.handler = (request, reply) -> reply.send(200, Wire.CHAT.stream());
        ChatModel model = Wire.CHAT.model(server);
        model.chat("1");
        model.chat("2");
        assertThat(server.connections).hasValue(1);

        server.dropConnections();

        assertThat(model.chat("3").calls()).isEqualTo(Wire.CALLS);
    }

    @Test
    void aFinishedStreamThatStaysOpenIsNotWaitedFor() {
        server.handler =
                (request, reply) -> reply.head(200).piece(Wire.CHAT.stream()).hang();

        assertThat(Wire.CHAT.model(server).chat("Hi").calls()).isEqualTo(Wire.CALLS);
    }

    @Test
    void keysRotateAndHeadersQueryAndExtraFieldsAreSent() {
        AtomicInteger version = new AtomicInteger();
        ChatModel model = Wire.CHAT.model(
                server,
                builder -> builder.baseUrl(server.url() + "/d/?api-version=1")
                        .apiKeySupplier(() -> "token-" + version.incrementAndGet() + "\n")
                        .header("X-Team", "it")
                        .extraBody("seed", 7));
        model.chat("1");
        model.chat("2");

        assertThat(server.requests.getLast().line()).startsWith("POST /d/chat/completions?api-version=1 ");
        assertThat(server.requests.getLast().headers())
                .containsEntry("Authorization", "Bearer token-2")
                .containsEntry("X-Team", "it");
        assertThat(server.lastBody().get("seed").asInt()).isEqualTo(7);
        assertThatThrownBy(() -> Wire.CHAT.model(server, builder -> builder.header("X", "a\r\nInjected: 1")))
                .hasMessageContaining("line break");
    }

    @Test
    void aProxyCarriesTheCallAndGetsItsOwnLogin() throws IOException {
        try (FakeServer proxy = new FakeServer((request, reply) -> reply.send(
                request.headers().containsKey("Proxy-Authorization") ? 200 : 407,
                Wire.says("by proxy"),
                "Proxy-Authenticate: Basic realm=\"p\""))) {
            assertThat(Wire.CHAT
                            .model(server, builder -> builder.proxy(proxy.url().replace("//", "//ann:pw@")))
                            .chat("Hi")
                            .text())
                    .isEqualTo("by proxy");
            assertThat(proxy.requests.getLast().line()).startsWith("POST " + server.url() + "/v1/chat/completions ");
            assertThat(server.requests).isEmpty();
        }
    }

    /** Containers are often named so. The proxy saves looking the name up. */
    @Test
    void aHostMayHaveAnUnderscore() throws IOException {
        try (FakeServer proxy = FakeServer.answering(Wire.says("by proxy"))) {
            assertThat(Wire.CHAT
                            .model(
                                    server,
                                    builder -> builder.baseUrl("http://my_model.localhost:8080/v1")
                                            .proxy(proxy.url()))
                            .chat("Hi")
                            .text())
                    .isEqualTo("by proxy");
            assertThat(proxy.requests.getLast().line())
                    .startsWith("POST http://my_model.localhost:8080/v1/chat/completions ");
        }
        assertThatNoException()
                .isThrownBy(() ->
                        Wire.CHAT.model(server, builder -> builder.proxy("http://ann:pw@my_proxy.localhost:3128")));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"http://localhost:port", "http://localhost:70000", "http://:80", "http://ann:hunter2@localhost:x"
            })
    void aMalformedHostOrPortIsRefusedByName(String url) {
        assertThatThrownBy(() -> Wire.CHAT.model(server, builder -> builder.baseUrl(url)))
                .hasMessageContaining("The base URL must look like")
                .hasMessageNotContaining("hunter2");
        assertThatThrownBy(() -> Wire.CHAT.model(server, builder -> builder.proxy(url)))
                .hasMessageContaining("The proxy URL must look like")
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void aPasswordInABaseUrlIsRefusedWhateverItsHost() {
        assertThatThrownBy(() ->
                        Wire.CHAT.model(server, builder -> builder.baseUrl("http://ann:pw@my_model.localhost/v1")))
                .hasMessageContaining("holds a user name or password");
    }

    @ParameterizedTest
    @EnumSource(Wire.class)
    void noKeyReachesALogAnErrorOrTheJournalOrFollowsARedirect(Wire wire) throws IOException {
        ByteArrayOutputStream seen = new ByteArrayOutputStream();
        PrintStream log = new PrintStream(seen, true, UTF_8);
        PrintStream standardError = System.err;
        System.setErr(log);
        try (FakeServer elsewhere = FakeServer.answering(Wire.says("stolen"));
                HarnessRuntime runtime = HarnessRuntime.inMemory()) {
            for (FakeServer.Handler echo : List.<FakeServer.Handler>of(
                    (request, reply) -> reply.send(401, "{\"error\":{\"message\":\"Bad key " + Wire.KEY + "\"}}"),
                    (request, reply) -> reply.send(500, request.headers().toString()),
                    (request, reply) -> reply.send(200, Wire.sse("{\"error\":{\"message\":\"" + Wire.KEY + "\"}}")),
                    (request, reply) -> reply.send(200, Wire.sse(Wire.KEY)),
                    (request, reply) -> reply.send(307, "", "Location: " + elsewhere.url() + "/v1/chat/completions"))) {
                server.handler = echo;
                ChatModel model = wire.model(
                        server, builder -> builder.header("X-Token", "Custom " + Wire.KEY.toLowerCase(Locale.ROOT)));
                ModelRouter router = ModelRouter.builder(Route.of(model))
                        .retry(RetryPolicy.none())
                        .build();
                RunResult<String> result = runtime.run(asking(router), "Hi");

                assertThat(result.status()).isEqualTo(RunStatus.FAILED);
                catchThrowable(result::output).printStackTrace(log);
                log.println(model + " " + router.health()
                        + runtime.handle(result.id()).history().stream()
                                .map(RunEvent::detail)
                                .toList());
            }
            assertThat(elsewhere.requests).isEmpty();
        } finally {
            System.setErr(standardError);
        }
        assertThat(seen.toString(UTF_8))
                .contains("Bad key ***", "Redirects are not followed")
                .doesNotContainIgnoringCase(Wire.KEY);
    }

    @Test
    void aWholeReplyIsKeptWhenTheConnectionDropsAfterIt() {
        server.handler =
                (request, reply) -> reply.head(200).piece(Wire.CHAT.stream().replace("data: [DONE]\n\n", ""));

        assertThat(Wire.CHAT.model(server).chat("Hi").calls()).isEqualTo(Wire.CALLS);
    }

    @Test
    void aRequestIsResentOnceAtMost() {
        CyclicBarrier together = new CyclicBarrier(4);
        server.handler = (request, reply) -> reply.send(200, Wire.says("" + together.await()));
        ChatModel model = Wire.CHAT.model(server);
        Stream.generate(() -> CompletableFuture.supplyAsync(() -> model.chat("Hi"), task -> new Thread(task).start()))
                .limit(4)
                .toList()
                .forEach(CompletableFuture::join);
        server.requests.clear();
        server.handler = (request, reply) -> {};

        assertThatThrownBy(() -> model.chat("Hi")).isInstanceOf(ModelException.class);
        assertThat(server.requests).hasSizeBetween(1, 2);
    }
}
