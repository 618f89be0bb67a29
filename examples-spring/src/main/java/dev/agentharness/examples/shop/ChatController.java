package dev.agentharness.examples.shop;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.event.RunEvent;
import dev.agentharness.core.event.Subscription;
import dev.agentharness.core.json.Json;
import dev.agentharness.llm.Message;
import dev.agentharness.loop.Agent;
import dev.agentharness.spring.Callers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.Principal;
import java.util.Map;
import java.util.concurrent.Executor;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;

/** A chat as server-sent events. To pick up a turn again, on any instance, send the same request. */
@RestController
class ChatController {
    private final Executor streams = new SimpleAsyncTaskExecutor("chat-");
    private final HarnessRuntime runtime;
    private final Agent<String> assistant;

    ChatController(HarnessRuntime runtime, Agent<String> assistant) {
        this.runtime = runtime;
        this.assistant = assistant;
    }

    @PutMapping("/chats/{chat}/messages/{id}")
    SseEmitter say(@PathVariable String chat, @PathVariable String id, @RequestBody String text, Principal user) {
        // Each customer is a tenant, so none can reach another's chats.
        RunOptions options = RunOptions.id(chat + "/" + id).conversation(chat).caller(Callers.current(user.getName()));
        RunHandle<String> turn = runtime.start(assistant.messages(), Message.user(text), options);
        SseEmitter out = new SseEmitter(0L);
        streams.execute(() -> follow(turn, out));
        return out;
    }

    /** Ends when the turn does, when it waits for a manager, or when this instance stops. */
    private static void follow(RunHandle<String> turn, SseEmitter out) {
        try (Subscription events = turn.events(0, event -> forward(event, out))) {
            send(out, "start", Map.of("run", turn.id()));
            RunResult<String> result = turn.result();
            events.catchUp();
            String answer = result.status() == RunStatus.COMPLETED ? result.output() : "";
            send(out, "end", Map.of("status", result.status(), "answer", answer));
            out.complete();
        } catch (RuntimeException e) {
            out.completeWithError(e);
        }
    }

    private static void forward(RunEvent event, SseEmitter out) {
        if (event.type() == EventType.TEXT_DELTA) {
            send(out, "text", Map.of("text", event.value(String.class)));
        } else if (event.type() == EventType.TEXT_RESET) {
            send(out, "reset", Map.of());
        }
    }

    /** As JSON, so that a line break in a model's text cannot begin an event. */
    private static void send(SseEmitter out, String name, Map<String, ?> data) {
        try {
            out.send(SseEmitter.event()
                    .name(name)
                    .data(Json.tree(data).toString().getBytes(UTF_8)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
