package dev.agentharness.llm;

import dev.agentharness.core.json.Json;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Reads a provider's error and decides what may help. The first rule that matches wins. */
final class ErrorClassifier {
    /** {@code own} says that the fault lies with this one request, and not with the endpoint. */
    private record Rule(IntPredicate status, @Nullable Pattern words, ModelException.Kind kind, boolean own) {}

    private static final IntPredicate ANY = ErrorClassifier::anyStatus;
    private static final int MAX_READ = 16_000;
    private static final int MAX_SHOWN = 600;

    private static final List<Rule> RULES = List.of(
            own(
                    ANY,
                    "context_length_exceeded|exceeds the context window|prompt (is )?too long|exceed context limit|maximum context length|input token count.{0,40}exceeds|reduce the length of the messages|exceed_context_size_error|exceeds the available context size|range of input length|maximum prompt length|greater than the context length|input is too long|too_many_prompt_tokens",
                    ModelException.Kind.CONTEXT),
            // DashScope words its per-minute limit as a spent quota.
            endpoint(ANY, "allocated quota exceeded", ModelException.Kind.RETRY),
            endpoint(ANY, "insufficient_quota", ModelException.Kind.FALLBACK),
            endpoint(status -> status == 429, "per[ _-]?day", ModelException.Kind.FALLBACK),
            own(status -> status == 413 || status == 429, "request too large for", ModelException.Kind.FALLBACK),
            endpoint(status -> status == 429, null, ModelException.Kind.RETRY),
            endpoint(
                    ANY,
                    "rate_limit_error|rate_limit_exceeded|too_many_requests|RateLimitReached",
                    ModelException.Kind.RETRY),
            own(status -> status == 404, "that supports? |does not support", ModelException.Kind.FALLBACK),
            endpoint(
                    status -> status == 401
                            || status == 402
                            || status == 403
                            || status == 404
                            || status == 405
                            || status == 407
                            || status / 100 == 3,
                    null,
                    ModelException.Kind.FALLBACK),
            endpoint(
                    ANY,
                    "billing_error|credit balance is too low|incorrect api key|api key not valid|authentication_error|permission_error|model_not_found|invalid_model|not a valid model id|supported api model names|model not found",
                    ModelException.Kind.FALLBACK),
            own(
                    ANY,
                    "unsupported_value|unsupported_parameter|does not support|not supported|unknown variant|requires --jinja",
                    ModelException.Kind.FALLBACK),
            own(ANY, "tool_use_failed", ModelException.Kind.RETRY),
            endpoint(status -> status == 408 || status == 409 || status >= 500, null, ModelException.Kind.RETRY),
            endpoint(
                    ANY,
                    "overloaded_error|server_error|\\bapi_error|timeout_error|server_is_overloaded",
                    ModelException.Kind.RETRY),
            own(status -> status == 413, null, ModelException.Kind.CONTEXT),
            own(ANY, "request_too_large", ModelException.Kind.CONTEXT),
            own(status -> status >= 400, null, ModelException.Kind.FATAL),
            own(ANY, "invalid_request_error|invalid_prompt", ModelException.Kind.FATAL),
            // An unnamed error inside a 200: the request was accepted, so the fault is likely the server's.
            endpoint(ANY, null, ModelException.Kind.RETRY));

    private static final Pattern DELAY_IN_BODY = Pattern.compile(
            "(?i)(?:try again in |\"retryDelay\":\")(?:(\\d{1,6})h)?(?:(\\d{1,6})m(?!s))?(?:(\\d{1,9}(?:\\.\\d+)?)(ms|s))?");

    private ErrorClassifier() {}

    /**
     * Classifies an error body or an error event.
     *
     * @param headers gives the reply's headers by name
     * @param describe turns the status and the server's words into the exception's message
     */
    static ModelException classify(
            int httpStatus,
            String body,
            Function<String, @Nullable String> headers,
            BiFunction<Integer, String, String> describe) {
        JsonNode error = errorIn(body);
        int status = httpStatus == 200 ? statusIn(error) : httpStatus;
        String text = searchable(error, body);
        Rule rule = RULES.stream()
                .filter(each -> each.status().test(status)
                        && (each.words() == null || each.words().matcher(text).find()))
                .findFirst()
                .orElseThrow();
        ModelException.Kind kind = overruled(rule.kind(), headers.apply("x-should-retry"));
        return new ModelException(
                kind,
                describe.apply(status, wording(error, body)),
                null,
                status,
                retryAfter(headers, text),
                !rule.own(),
                List.of());
    }

    private static ModelException.Kind overruled(ModelException.Kind kind, @Nullable String shouldRetry) {
        if ("true".equals(shouldRetry) && kind != ModelException.Kind.CONTEXT) {
            return ModelException.Kind.RETRY;
        }
        return "false".equals(shouldRetry) && kind == ModelException.Kind.RETRY ? ModelException.Kind.FALLBACK : kind;
    }

    private static JsonNode errorIn(String body) {
        try {
            JsonNode root = Json.mapper().readTree(body);
            JsonNode first = root.isArray() ? root.path(0) : root;
            return first.path("error").isObject() ? first.get("error") : first;
        } catch (JacksonException notJson) {
            return JsonNodeFactory.instance.missingNode();
        }
    }

    private static int statusIn(JsonNode error) {
        return Stream.of("status_code", "code", "status")
                .map(name -> error.path(name).asInt(0))
                .filter(code -> code >= 400 && code < 600)
                .findFirst()
                .orElse(200);
    }

    /** Without what merely quotes the model or the request, where any words may stand. */
    private static String searchable(JsonNode error, String body) {
        String text = error instanceof ObjectNode fields
                ? fields.deepCopy()
                        .without(List.of("failed_generation", "input", "body"))
                        .toString()
                : body;
        return text.length() > MAX_READ ? text.substring(0, MAX_READ) : text;
    }

    private static String wording(JsonNode error, String body) {
        String said = Stream.of(error.path("message"), error.path("error"), error.path("detail"))
                .filter(node -> !node.isMissingNode() && !node.isNull())
                .findFirst()
                .map(node -> node.isString() ? node.stringValue() : node.toString())
                .orElse(body);
        String upstream = error.path("metadata").path("raw").asString("");
        return upstream.isEmpty() ? said : said + " (" + upstream + ")";
    }

    /** One line of bounded length. Mask before this, or a secret that straddles the cut would show in part. */
    static String shorten(String text) {
        String line = (text.length() > MAX_READ ? text.substring(0, MAX_READ) : text)
                .replaceAll("[\\s\\p{Cntrl}]+", " ")
                .strip();
        return line.length() > MAX_SHOWN ? line.substring(0, MAX_SHOWN) + "..." : line;
    }

    private static @Nullable Duration retryAfter(Function<String, @Nullable String> headers, String text) {
        String millis = String.valueOf(headers.apply("retry-after-ms")).strip();
        String after = String.valueOf(headers.apply("retry-after")).strip();
        if (isNumber(millis) || isNumber(after)) {
            return Duration.ofMillis(
                    Math.round(isNumber(millis) ? Double.parseDouble(millis) : Double.parseDouble(after) * 1000));
        }
        try {
            return Duration.ofMillis(Math.max(
                    0,
                    Duration.between(Instant.now(), ZonedDateTime.parse(after, DateTimeFormatter.RFC_1123_DATE_TIME))
                            .toMillis()));
        } catch (DateTimeParseException noDate) {
            Matcher said = DELAY_IN_BODY.matcher(text);
            if (!said.find() || (said.group(1) == null && said.group(2) == null && said.group(3) == null)) {
                return null;
            }
            double seconds = number(said.group(1)) * 3600
                    + number(said.group(2)) * 60
                    + number(said.group(3)) / ("ms".equalsIgnoreCase(said.group(4)) ? 1000 : 1);
            return Duration.ofMillis(Math.round(seconds * 1000));
        }
    }

    private static boolean anyStatus(int status) {
        return status >= 0;
    }

    private static boolean isNumber(String text) {
        return text.matches("\\d{1,9}(\\.\\d+)?");
    }

    private static double number(@Nullable String text) {
        return text == null ? 0 : Double.parseDouble(text);
    }

    private static Rule own(IntPredicate status, @Nullable String words, ModelException.Kind kind) {
        return new Rule(status, pattern(words), kind, true);
    }

    private static Rule endpoint(IntPredicate status, @Nullable String words, ModelException.Kind kind) {
        return new Rule(status, pattern(words), kind, false);
    }

    private static @Nullable Pattern pattern(@Nullable String words) {
        return words == null ? null : Pattern.compile(words, Pattern.CASE_INSENSITIVE);
    }
}
