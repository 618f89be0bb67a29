package dev.agentharness.examples.helpdesk;

import dev.agentharness.core.event.RunEvent;
import dev.agentharness.llm.ChatReply;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Prints a run's steps, and puts its questions to whoever is at the keyboard. */
record Terminal(BufferedReader in, PrintStream out) {
    private static final int LONGEST_LINE = 150;

    /** Users' and models' text must not drive the terminal. */
    static String printable(String text) {
        return text.replaceAll("[\\p{Cc}&&[^\n]]", " ");
    }

    void say(String text) {
        out.println(printable(text));
    }

    /** Empty if there is nobody to ask, or they leave it for later. */
    Optional<String> ask(String prompt) throws IOException {
        say(prompt);
        return Optional.ofNullable(in.readLine()).map(String::strip).filter(line -> !line.isEmpty());
    }

    void show(RunEvent event) {
        String what = describe(event);
        if (what != null) {
            String line = ("  " + (event.path().isEmpty() ? "" : event.path() + ": ") + what).replace('\n', ' ');
            say(line.length() > LONGEST_LINE ? line.substring(0, LONGEST_LINE) + "..." : line);
        }
    }

    private static @Nullable String describe(RunEvent event) {
        return switch (event.type()) {
            case STEP_DONE ->
                switch (event.label()) {
                    case "model" ->
                        "the model said " + event.value(ChatReply.class).text();
                    case "ask" -> "answered " + event.value();
                    default -> "returned " + event.value().path(event.value().has("value") ? "value" : "errorMessage");
                };
            case WRITE_STARTED -> "about to write";
            case STEP_FAILED, RETRY_SCHEDULED ->
                "failed: " + event.detail().at("/failure/message").asString();
            case RUN_RECOVERED -> "the run's owner has died, and this process takes it over";
            default -> null;
        };
    }
}
