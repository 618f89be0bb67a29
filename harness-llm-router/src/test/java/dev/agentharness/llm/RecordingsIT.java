package dev.agentharness.llm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.agentharness.core.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Real traffic, and oddities from bug reports, served over HTTP whole and in small pieces. */
@Tag("corpus")
class RecordingsIT {
    /** Their clients sent back less than the server gave, or rewrote it, so the recording is no yardstick for state. */
    private static final Pattern STATE_NOT_REPLAYED = Pattern.compile(
            "responses-thinking-with-modified-history|ollama-cloud-gpt-oss|compatible-api-with-tool-calls-without-id");

    private static List<Path> files() throws IOException {
        List<Path> files = new ArrayList<>();
        for (String folder : List.of("recordings", "oddities")) {
            try (Stream<Path> all =
                    Files.list(Path.of(requireNonNull(System.getProperty("corpus"), "the corpus property"), folder))) {
                all.filter(file -> file.toString().endsWith(".json")).sorted().forEach(files::add);
            }
        }
        assertThat(files).hasSizeGreaterThan(100);
        return files;
    }

    @TestFactory
    Stream<DynamicTest> everyExchangeGivesItsExpectedValue() throws IOException {
        return files().stream()
                .map(file -> DynamicTest.dynamicTest(file.getFileName().toString(), () -> {
                    JsonNode recording = Json.parse(Files.readString(file));
                    for (JsonNode exchange : recording.get("exchanges")) {
                        for (int seed = 0; seed < 3; seed++) {
                            try (FakeServer server = new FakeServer(serving(exchange, seed));
                                    HttpChatModel model = model(recording, exchange, server)) {
                                check(file + " ", model, exchange.get("expect"));
                            }
                        }
                    }
                }));
    }

    private static FakeServer.Handler serving(JsonNode exchange, int seed) {
        byte[] body = exchange.get("body").asString().getBytes(UTF_8);
        return (request, reply) -> {
            reply.head(
                    exchange.get("status").asInt(),
                    "Content-Type: " + exchange.get("contentType").asString(""));
            (seed == 0 ? reply.piece(body) : reply.inPieces(body, new Random(seed))).end();
        };
    }

    private static HttpChatModel model(JsonNode recording, JsonNode exchange, FakeServer server) {
        Wire wire = Map.of("openai-chat", Wire.CHAT, "openai-responses", Wire.RESPONSES, "anthropic", Wire.ANTHROPIC)
                .get(recording.get("protocol").asString());
        Provider provider = Stream.of(
                        Provider.GROQ, Provider.MISTRAL, Provider.DEEPSEEK, Provider.GEMINI, Provider.OPENROUTER)
                .filter(known -> known.name().equals(recording.path("provider").asString("")))
                .findFirst()
                .orElse(Provider.GENERIC);
        return wire.model(server, builder -> {
            builder.streaming(exchange.at("/request/stream").asBoolean(false));
            if (builder instanceof OpenAiChatModel.Builder chat) {
                chat.provider(provider);
            }
        });
    }

    private static void check(String name, ChatModel model, JsonNode expect) {
        if (expect.has("error")) {
            assertThat(catchThrowable(() -> model.chat("Hi")))
                    .as(name)
                    .isInstanceOfSatisfying(
                            ModelException.class,
                            e -> assertThat(e.kind().name())
                                    .as(name + e)
                                    .isEqualToIgnoringCase(expect.get("error").asString()));
            return;
        }
        StringBuilder streamed = new StringBuilder();
        ChatReply reply = model.chat(
                ChatRequest.of(Message.user("Hi")), CallContext.onText(streamed::append, () -> streamed.setLength(0)));
        ObjectNode actual = Json.object().put("text", reply.text());
        ArrayNode calls = actual.putArray("toolCalls");
        reply.calls()
                .forEach(call -> calls.addObject()
                        .put("name", call.name())
                        .set(
                                "arguments",
                                call.isWellFormed() ? Json.parse(call.arguments()) : Json.tree(call.arguments())));
        actual.set(
                "inputTokens",
                Json.tree(reply.usage() == null ? null : reply.usage().inputTokens()));
        actual.set(
                "outputTokens",
                Json.tree(reply.usage() == null ? null : reply.usage().outputTokens()));

        assertThat(actual).as(name).isEqualTo(expect);
        assertThat(streamed).as(name).hasToString(reply.text());
        if (name.contains("budget-16-empty-arguments")) {
            assertThat(reply.calls()).allMatch(ToolCall::cutOff);
        }
    }

    @TestFactory
    Stream<DynamicTest> followUpsCarryTheStateAndPairingThatTheServerAccepted() throws IOException {
        return files().stream()
                .map(file -> DynamicTest.dynamicTest(file.getFileName().toString(), () -> followUps(file)));
    }

    private static void followUps(Path file) throws IOException {
        JsonNode recording = Json.parse(Files.readString(file));
        JsonNode exchanges = recording.get("exchanges");
        try (FakeServer server = FakeServer.answering("");
                HttpChatModel model = model(recording, exchanges.get(0), server)) {
            ChatRequest request = ChatRequest.of(Message.user("Hi"));
            int calls = 0;
            for (int i = 0; i < exchanges.size(); i++) {
                JsonNode exchange = exchanges.get(i);
                if (exchange.get("expect").has("error")) {
                    continue;
                }
                server.handler = serving(exchange, 0);
                ChatReply reply = model.chat(request);
                Wire.assertPaired(server.lastBody(), calls);
                if (i > 0 && !STATE_NOT_REPLAYED.matcher(file.toString()).find()) {
                    // A client may have brought state from before the recording began.
                    List<String> accepted = state(exchange.get("request"));
                    accepted.removeAll(state(exchanges.get(0).get("request")));
                    // One client leaves out the phase, which OpenAI asks to have back.
                    boolean withPhase = exchange.get("request").findValue("phase") != null;
                    assertThat(state(server.lastBody()))
                            .filteredOn(each -> withPhase || !each.startsWith("phase="))
                            .as("%s, request %d", file.getFileName(), i + 1)
                            .isEqualTo(accepted);
                }
                request = Wire.followUp(request, reply);
                calls += reply.calls().size();
            }
        }
    }

    private static List<String> state(JsonNode request) {
        JsonNode history = request.has("input") ? request.get("input") : request.path("messages");
        List<String> state = new ArrayList<>();
        for (String field : List.of(
                "reasoning",
                "reasoning_content",
                "reasoning_details",
                "thinking",
                "signature",
                "encrypted_content",
                "phase",
                "extra_content")) {
            history.findValues(field).stream()
                    .filter(value -> !value.isNull() && !value.asString("x").isEmpty())
                    .forEach(value -> state.add(field + "=" + sorted(value)));
        }
        history.findParents("type")
                .forEach(block -> state.addAll(
                        block.path("type").asString("").equals("reasoning")
                                ? block.findValuesAsString("text")
                                : List.of()));
        history.valueStream()
                .flatMap(message -> message.path("content").valueStream())
                .filter(block -> block.has("data"))
                .forEach(block -> state.add(block.get("data").toString()));
        return state;
    }

    private static Object sorted(JsonNode value) {
        if (value.isObject()) {
            return new TreeMap<>(value.propertyStream()
                    .collect(Collectors.toMap(Map.Entry::getKey, field -> sorted(field.getValue()))));
        }
        return value.isArray() ? value.valueStream().map(RecordingsIT::sorted).toList() : value.toString();
    }
}
