package dev.agentharness.examples.helpdesk;

import dev.agentharness.core.json.Json;
import dev.agentharness.llm.CallContext;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.ChatReply;
import dev.agentharness.llm.ChatRequest;
import dev.agentharness.llm.Message;
import dev.agentharness.llm.StopReason;
import dev.agentharness.llm.ToolCall;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** A few rules in place of a language model, so that the help desk runs with no account. It understands nothing. */
public final class StandInModel implements ChatModel {
    private static final Pattern TROUBLE = Pattern.compile(
            "(?i)\\b(broke\\w*|crash\\w*|down|error|fail\\w*|locked|lost|stolen|smok\\w*|won't|not work\\w*|can't|cannot)\\b");
    private static final Pattern ASKING = Pattern.compile("(?i)\\b(how|where|what|which|forgot)\\b|\\?");
    private static final int SUMMARY_LENGTH = 80;

    @Override
    public ChatReply chat(ChatRequest request, CallContext context) {
        Message reply = reply(request);
        return ChatReply.of(reply, reply.calls().isEmpty() ? StopReason.COMPLETE : StopReason.TOOL_CALLS, null, name());
    }

    private static Message reply(ChatRequest request) {
        String text = request.messages().stream()
                .filter(message -> message.role() == Message.Role.USER)
                .findFirst()
                .orElseThrow()
                .text();
        Message last = request.messages().get(request.messages().size() - 1);
        if (request.outputSchema() != null) {
            boolean question =
                    ASKING.matcher(text).find() && !TROUBLE.matcher(text).find();
            return Message.assistant(Json.object()
                    .put("intent", question ? "QUESTION" : "INCIDENT")
                    .toString());
        }
        if (last.role() != Message.Role.TOOL) {
            boolean canSearch =
                    request.tools().stream().anyMatch(tool -> tool.name().equals("kb_search"));
            return canSearch ? call("kb_search", "query", text) : openTicket(text);
        }
        if (last.isError()) {
            return Message.assistant("Sorry, that did not work. " + last.text());
        }
        JsonNode result = Json.parse(last.text());
        if (result.has("ticket")) {
            return Message.assistant(
                    "I opened ticket " + result.get("ticket").asString() + ". The IT team will be in touch.");
        }
        return result.isEmpty()
                ? openTicket(text)
                : Message.assistant(result.get(0).get("title").asString() + ": "
                        + result.get(0).get("steps").asString());
    }

    private static Message openTicket(String text) {
        return call(
                "ticket_create",
                "summary",
                text.strip()
                        .codePoints()
                        .limit(SUMMARY_LENGTH)
                        .mapToObj(Character::toString)
                        .collect(Collectors.joining()));
    }

    private static Message call(String skill, String field, String value) {
        return Message.assistant(
                "",
                ToolCall.of(
                        "call_" + skill, skill, Json.object().put(field, value).toString()));
    }

    @Override
    public String name() {
        return "stand-in";
    }
}
