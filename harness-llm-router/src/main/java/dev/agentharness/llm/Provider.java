package dev.agentharness.llm;

import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How one server's Chat Completions differs from the plain protocol. Make your own for a server that is not here.
 *
 * @param baseUrl its usual address, or empty if it has none
 */
public record Provider(String name, String baseUrl, Set<Quirk> quirks) {
    /** One way to differ. */
    public enum Quirk {
        /** The output cap is {@code max_completion_tokens}, not {@code max_tokens}. */
        MAX_COMPLETION_TOKENS,
        /** The key goes in an {@code api-key} header. */
        API_KEY_HEADER,
        /** Refuses {@code stream_options}, and sends usage unasked. */
        NO_STREAM_OPTIONS,
        /** Has {@code json_object} but no {@code json_schema}; the schema goes in the prompt. */
        JSON_OBJECT_ONLY,
        /** May accept a schema without enforcing it, so it also goes in the prompt. */
        SCHEMA_NOT_ENFORCED,
        /** A response format would block or break tool calls, so beside tools the schema goes in the prompt. */
        NO_SCHEMA_WITH_TOOLS,
        /** Ignores a named tool choice, so that tool is sent alone and required. */
        NO_NAMED_TOOL_CHOICE,
        /** Refuses reasoning that is sent back. */
        NO_REASONING_BACK,
        /** Needs {@code reasoning_content}, if only an empty one, on every assistant message. */
        REASONING_CONTENT_REQUIRED,
        /** Refuses a forced call unless thinking is turned off. */
        NO_FORCED_CALL_WHILE_THINKING,
        /** Needs a thought signature on calls, so foreign calls get the placeholder that it documents. */
        THOUGHT_SIGNATURE_REQUIRED,
        /** The effort is {@code reasoning.effort}, not {@code reasoning_effort}. */
        NESTED_REASONING_EFFORT,
        /** Passes {@code cache_control} on to models that cache on request. */
        CACHE_CONTROL,
        /** Call ids are nine letters and digits, and a user message may not follow a tool's. */
        STRICT_HISTORY,
        NO_IMAGES,
        NO_PDFS
    }

    public static final Provider OPENAI = of("openai", "https://api.openai.com/v1", Quirk.MAX_COMPLETION_TOKENS);
    public static final Provider AZURE =
            of("azure", "", Quirk.MAX_COMPLETION_TOKENS, Quirk.API_KEY_HEADER, Quirk.NO_PDFS);
    public static final Provider DEEPSEEK = of(
            "deepseek",
            "https://api.deepseek.com",
            Quirk.JSON_OBJECT_ONLY,
            Quirk.REASONING_CONTENT_REQUIRED,
            Quirk.NO_FORCED_CALL_WHILE_THINKING,
            Quirk.NO_IMAGES,
            Quirk.NO_PDFS);
    public static final Provider QWEN = of(
            "qwen",
            "https://dashscope.aliyuncs.com/compatible-mode/v1",
            Quirk.JSON_OBJECT_ONLY,
            Quirk.NO_SCHEMA_WITH_TOOLS,
            Quirk.NO_PDFS);
    public static final Provider GEMINI = of(
            "gemini",
            "https://generativelanguage.googleapis.com/v1beta/openai",
            Quirk.THOUGHT_SIGNATURE_REQUIRED,
            Quirk.NO_SCHEMA_WITH_TOOLS);
    public static final Provider GROQ = of(
            "groq",
            "https://api.groq.com/openai/v1",
            Quirk.NO_REASONING_BACK,
            Quirk.NO_SCHEMA_WITH_TOOLS,
            Quirk.NO_PDFS);
    public static final Provider MISTRAL = of(
            "mistral",
            "https://api.mistral.ai/v1",
            Quirk.NO_STREAM_OPTIONS,
            Quirk.STRICT_HISTORY,
            Quirk.NO_SCHEMA_WITH_TOOLS);
    public static final Provider OPENROUTER = of(
            "openrouter",
            "https://openrouter.ai/api/v1",
            Quirk.NO_STREAM_OPTIONS,
            Quirk.NESTED_REASONING_EFFORT,
            Quirk.CACHE_CONTROL,
            Quirk.SCHEMA_NOT_ENFORCED);
    public static final Provider OLLAMA = of(
            "ollama",
            "http://localhost:11434/v1",
            Quirk.SCHEMA_NOT_ENFORCED,
            Quirk.NO_SCHEMA_WITH_TOOLS,
            Quirk.NO_NAMED_TOOL_CHOICE,
            Quirk.NO_PDFS);
    public static final Provider VLLM =
            of("vllm", "http://localhost:8000/v1", Quirk.NO_SCHEMA_WITH_TOOLS, Quirk.NO_PDFS);
    public static final Provider LLAMA_CPP = of(
            "llama.cpp",
            "http://localhost:8080/v1",
            Quirk.NO_SCHEMA_WITH_TOOLS,
            Quirk.NO_NAMED_TOOL_CHOICE,
            Quirk.NO_PDFS);

    /** For a server that we know nothing about: the choices that the most servers honour. */
    public static final Provider GENERIC = of("generic", "", Quirk.NO_SCHEMA_WITH_TOOLS, Quirk.NO_NAMED_TOOL_CHOICE);

    public Provider {
        quirks = Set.copyOf(quirks);
    }

    public static Provider of(String name, String baseUrl, Quirk... quirks) {
        return new Provider(name, baseUrl, Set.copyOf(List.of(quirks)));
    }

    /** The hosted provider at that address, OpenAI if there is none, or else {@link #GENERIC}. */
    static Provider at(@Nullable String url) {
        if (url == null) {
            return OPENAI;
        }
        String host =
                String.valueOf(Endpoint.parseUrl("base URL", url).getHost()).toLowerCase(Locale.ROOT);
        return Stream.of(OPENAI, DEEPSEEK, QWEN, GEMINI, GROQ, MISTRAL, OPENROUTER)
                .filter(known -> host.equals(URI.create(known.baseUrl).getHost()))
                .findFirst()
                .orElse(host.endsWith(".openai.azure.com") ? AZURE : GENERIC);
    }

    boolean has(Quirk quirk) {
        return quirks.contains(quirk);
    }

    String keyHeader() {
        return has(Quirk.API_KEY_HEADER) ? "api-key" : "Authorization";
    }
}
