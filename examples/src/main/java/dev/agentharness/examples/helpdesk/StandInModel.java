package dev.agentharness.examples.helpdesk;

import dev.agentharness.core.json.Json;
import dev.agentharness.llm.CallContext;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.ChatReply;
import dev.agentharness.llm.ChatRequest;
import dev.agentharness.llm.Message;
import dev.agentharness.llm.StopReason;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A few rules in place of a language model, so that the help desk runs with no account. It understands nothing. */
public final class StandInModel implements ChatModel {
    private static final Pattern PASSWORD = Pattern.compile("(?i)\\b(reset|locked out)\\b");
    private static final Pattern TROUBLE = Pattern.compile(
            "(?i)\\b(broke\\w*|crash\\w*|down|error|fail\\w*|lost|stolen|smok\\w*|won't|not work\\w*|can't|cannot)\\b");
    private static final Pattern ASKING = Pattern.compile("(?i)\\b(how|where|what|which|forgot)\\b|\\?");

    @Override
    public ChatReply chat(ChatRequest request, CallContext context) {
        String text = request.messages().get(request.messages().size() - 1).text();
        String reply = request.outputSchema() != null
                ? Json.object().put("intent", intent(text).name()).toString()
                : draft(text);
        context.text(reply);
        return ChatReply.of(Message.assistant(reply), StopReason.COMPLETE, null, name());
    }

    private static Ticket.Intent intent(String request) {
        if (PASSWORD.matcher(request).find()) {
            return Ticket.Intent.PASSWORD;
        }
        return ASKING.matcher(request).find() && !TROUBLE.matcher(request).find()
                ? Ticket.Intent.QUESTION
                : Ticket.Intent.INCIDENT;
    }

    /** Strings the facts and the reviewer's notes together. */
    private static String draft(String brief) {
        return brief.lines()
                .takeWhile(line -> !line.startsWith("Earlier draft:"))
                .filter(line -> line.startsWith("- "))
                .map(line -> line.substring(2))
                .collect(Collectors.joining(" "));
    }

    @Override
    public String name() {
        return "stand-in";
    }
}
