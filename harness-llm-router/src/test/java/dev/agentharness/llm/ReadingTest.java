package dev.agentharness.llm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.tuple;

import dev.agentharness.core.json.Json;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.lifecycle.AfterProperty;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class ReadingTest {
    private final FakeServer server = FakeServer.answering("");
    private final Map<Wire, ChatModel> models =
            Stream.of(Wire.values()).collect(Collectors.toMap(wire -> wire, wire -> wire.model(server)));

    @AfterEach
    @AfterProperty
    void close() throws IOException {
        server.close();
    }

    private ChatReply read(Wire wire, String body) {
        server.handler = (request, reply) -> reply.send(200, body);
        return models.get(wire).chat("Hi");
    }

    @Property(seed = "7", tries = 150)
    void anyFramingInAnyPiecesGivesTheSameReply(@ForAll Wire wire, @ForAll long seed) {
        Random random = new Random(seed);
        String framed = wire.stream()
                .replace(
                        "\n\n",
                        List.of("\n\n", "\n\n: ping\n\n", "\n\ndata:\n\nevent: unknown\nid: 1\n\n")
                                .get(random.nextInt(3)))
                .replace(",\"usage\"", random.nextBoolean() ? ",\ndata: \"usage\"" : ",\"usage\"")
                .replace("data: ", random.nextBoolean() ? "data:" : "data: ")
                .replace("\n", List.of("\n", "\r\n", "\r").get(random.nextInt(3)));
        byte[] body = (random.nextBoolean() ? "\uFEFF" + framed : framed.stripTrailing()).getBytes(UTF_8);
        server.handler =
                (request, reply) -> reply.head(200).inPieces(body, random).end();
        List<String> deltas = new ArrayList<>();

        ChatReply reply = models.get(wire)
                .chat(ChatRequest.of(Message.user("Hi")), CallContext.onText(deltas::add, deltas::clear));

        assertThat(deltas).containsExactly("Héllo ", "世界");
        assertThat(reply)
                .extracting(ChatReply::calls, ChatReply::usage, ChatReply::stopReason)
                .containsExactly(Wire.CALLS, new Usage(100, 20, 60, 10, 5), StopReason.TOOL_CALLS);
    }

    /** Damage that leaves an event well-formed cannot be seen by any reader, so this breaks framing and syntax. */
    @Property(seed = "8", tries = 1500)
    void aCutOrMangledBodyGivesAClassedErrorOrTheRightCalls(@ForAll Wire wire, @ForAll long seed) {
        Random random = new Random(seed);
        byte[] whole = wire.stream().getBytes(UTF_8);
        int at = random.nextInt(whole.length);
        byte[] body = random.nextBoolean() ? Arrays.copyOf(whole, at) : whole;
        if (body == whole) {
            body[at] = new byte[] {0, 1, '\n', '\r'}[random.nextInt(4)];
        }
        boolean cleanEnd = random.nextBoolean();
        server.handler = (request, reply) -> {
            reply.head(200).piece(body);
            if (cleanEnd) {
                reply.end();
            }
        };
        try {
            assertThat(models.get(wire).chat("Hi").calls()).isEqualTo(Wire.CALLS);
        } catch (ModelException e) {
            assertThat(e.kind()).isEqualTo(ModelException.Kind.RETRY);
        }
    }

    @Property(seed = "9", tries = 1500)
    void valuesOfTheWrongTypeNeverEscapeAsAnotherException(@ForAll Wire wire, @ForAll long seed) {
        Random random = new Random(seed);
        List<JsonNode> events = wire.stream()
                .lines()
                .filter(line -> line.startsWith("data: {"))
                .map(line -> Json.parse(line.substring(6)))
                .toList();
        List<ObjectNode> objects = events.stream()
                .flatMap(ReadingTest::objectsIn)
                .filter(object -> !object.isEmpty())
                .toList();
        ObjectNode victim = objects.get(random.nextInt(objects.size()));
        victim.set(
                List.copyOf(victim.propertyNames()).get(random.nextInt(victim.size())),
                Json.parse(List.of("null", "-1", "1e30", "\"\"", "[]", "[null,1]", "{}", "true")
                        .get(random.nextInt(8))));
        AtomicReference<ChatReply> reply = new AtomicReference<>();

        Throwable thrown = catchThrowable(() -> reply.set(
                read(wire, Wire.sse(events.stream().map(JsonNode::toString).toArray(String[]::new)))));

        if (thrown != null) {
            assertThat(thrown).isInstanceOf(ModelException.class);
        } else {
            // Whatever was taken can be sent back.
            server.handler = (request, next) -> next.send(200, wire.stream());
            models.get(wire).chat(Wire.followUp(ChatRequest.of(Message.user("Hi")), reply.get()));
            Wire.assertPaired(server.lastBody(), reply.get().calls().size());
        }
    }

    private static Stream<ObjectNode> objectsIn(JsonNode node) {
        return Stream.concat(
                node instanceof ObjectNode object ? Stream.of(object) : Stream.empty(),
                node.valueStream().flatMap(ReadingTest::objectsIn));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            CHAT      | {"a":"      | xxxxxxxx
            CHAT      | 'data: '    | xxxxxxxx
            CHAT      | ''          | data: xxxxxxxx~
            CHAT      | ''          | data: {"choices":[{"delta":{"content":"xxxxxxxx"}}]}~~
            CHAT      | ''          | data: {"choices":[{"delta":{"reasoning":"xxxxxxxx"}}]}~~
            CHAT      | ''          | data: {"choices":[{"delta":{"tool_calls":[{"function":{"name":"a","arguments":"{}"}}]}}]}~~
            RESPONSES | ''          | data: {"type":"response.output_item.done","item":{}}~~
            ANTHROPIC | ''          | data: {"type":"content_block_start","content_block":{"type":"text"}}~~
            """)
    void anEndlessReplyIsRefusedAtTheLimit(Wire wire, String start, String repeated) {
        server.handler = (request, reply) -> {
            reply.head(200).piece(start);
            while (true) {
                reply.piece(repeated.replace('~', '\n').repeat(100));
            }
        };
        CallContext small = new CallContext() {
            @Override
            public int maxReplyBytes() {
                return 50_000;
            }
        };

        assertThatThrownBy(() -> models.get(wire).chat(ChatRequest.of(Message.user("Hi")), small))
                .isInstanceOf(ModelException.class)
                .hasMessageContaining("limit of 50000");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            CHAT      | {"choices":[{"message":{"tool_calls":[{"id":"1","function":{"name":"pay","arguments":""}}]},"finish_reason":"length"}]}
            RESPONSES | {"status":"incomplete","output":[{"type":"function_call","call_id":"1","name":"pay","arguments":"{\\"a\\":"}]}
            ANTHROPIC | {"content":[{"type":"tool_use","id":"1","name":"pay","input":{"to":"ann"}}],"stop_reason":"max_tokens"}
            """)
    void aCallCutOffByTheCapIsMarkedAndItsJsonIsNeverReplayedBroken(Wire wire, String body) {
        ChatReply reply = read(wire, body);
        models.get(wire).chat(Wire.followUp(ChatRequest.of(Message.user("Hi")), reply));

        assertThat(reply.stopReason()).isEqualTo(StopReason.LENGTH);
        assertThat(reply.calls()).singleElement().matches(ToolCall::cutOff);
        assertThat(server.lastBody().findValuesAsString("arguments")).allMatch(ToolCall::isObject);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            CHAT      | REFUSED | {"choices":[{"message":{"refusal":"No."},"finish_reason":"stop"}]}
            RESPONSES | REFUSED | {"status":"completed","output":[{"type":"message","content":[{"type":"refusal","refusal":"No."}]}]}
            ANTHROPIC | REFUSED | {"content":[{"type":"tool_use","id":"1","name":"pay","input":{}}],"stop_reason":"refusal"}
            ANTHROPIC | PAUSED  | {"content":[{"type":"server_tool_use","id":"1","name":"search","input":{}}],"stop_reason":"pause_turn"}
            """)
    void aRefusalOrAPauseIsAReplyWithNoCalls(Wire wire, StopReason reason, String body) {
        assertThat(read(wire, body))
                .extracting(ChatReply::stopReason, ChatReply::calls)
                .containsExactly(reason, List.of());
    }

    @Test
    void callsWithNeitherIdsNorIndexesAreToldApartAndGetUniqueIds() {
        String fragment =
                "{\"choices\":[{\"delta\":{\"tool_calls\":[{\"function\":{\"name\":\"f\",\"arguments\":\"%s\"}}]}}]}";

        ChatReply reply = read(
                Wire.CHAT,
                Wire.sse(
                        fragment.formatted("{\\\"a\\\":"),
                        fragment.formatted("1}"),
                        fragment.formatted("{}"),
                        fragment.formatted(""),
                        "[DONE]"));

        assertThat(reply.calls()).extracting(ToolCall::arguments).containsExactly("{\"a\":1}", "{}");
        assertThat(reply.calls())
                .extracting(ToolCall::id)
                .doesNotHaveDuplicates()
                .doesNotContain("");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            429 | {"error":{"message":"Slow down"}}                                              | retry-after: 1.5      | RETRY    | PT1.5S
            429 | {"error":{"message":"Please try again in 1m6.5s."}}                            | a: b                  | RETRY    | PT1M6.5S
            503 | <html>Down</html>                                                              | retry-after-ms: 250   | RETRY    | PT0.25S
            503 | ''                                                                             | retry-after: Sat, 01 Jan 2000 00:00:00 GMT | RETRY | PT0S
            500 | {}                                                                             | x-should-retry: false | FALLBACK |
            400 | {}                                                                             | x-should-retry: true  | RETRY    |
            429 | {"error":{"code":"insufficient_quota","message":"Allocated quota exceeded"}}   | a: b                  | RETRY    |
            429 | [{"error":{"details":[{"violations":[{"quotaId":"RequestsPerDayPerModel"}]}]}}]| a: b                  | FALLBACK |
            413 | {"error":{"message":"Request too large for x on tokens per minute"}}           | a: b                  | FALLBACK |
            413 | {"error":{"type":"request_too_large"}}                                         | a: b                  | CONTEXT  |
            500 | {"error":"This model's maximum context length is 8 tokens"}                    | a: b                  | CONTEXT  |
            400 | {"error":{"code":"tool_use_failed","failed_generation":"prompt is too long"}}  | a: b                  | RETRY    |
            422 | {"detail":[{"msg":"Field required"}]}                                          | a: b                  | FATAL    |
            """)
    void errorsAreClassed(int status, String body, String header, ModelException.Kind kind, Duration wait) {
        server.handler = (request, reply) -> reply.send(status, body, header);

        assertThatThrownBy(() -> models.get(Wire.CHAT).chat("Hi"))
                .isInstanceOfSatisfying(
                        ModelException.class,
                        e -> assertThat(tuple(e.kind(), e.retryAfter().orElse(null)))
                                .isEqualTo(tuple(kind, wait)));
    }
}
