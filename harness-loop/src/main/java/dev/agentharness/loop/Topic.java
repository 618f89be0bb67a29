package dev.agentharness.loop;

import dev.agentharness.core.Caller;
import dev.agentharness.core.Mailbox;
import dev.agentharness.core.RunContext;
import dev.agentharness.core.json.JsonType;
import java.time.Duration;
import java.util.Optional;
import tools.jackson.core.type.TypeReference;

/**
 * Messages of one type for one role. A role is the name of a flow, and its members are that flow's unfinished runs in
 * the sender's tenant. Each message is stored until one member expects this type, and goes to that member alone.
 *
 * @param <M> the message
 */
public final class Topic<M> {
    /** A message, and the run and caller that sent it. */
    public record Received<M>(M message, String from, Caller caller) {}

    private final Mailbox.Address address;
    private final JsonType<M> type;

    private Topic(String role, String name, JsonType<M> type) {
        this.address = new Mailbox.Address(role, name);
        this.type = type;
    }

    /** {@code name} tells this type of message from the role's others. */
    public static <M> Topic<M> of(String role, String name, Class<M> message) {
        return new Topic<>(role, name, JsonType.of(message));
    }

    public static <M> Topic<M> of(String role, String name, TypeReference<M> message) {
        return new Topic<>(role, name, JsonType.of(message));
    }

    public void send(RunContext run, String step, M message) {
        run.mailbox().send(step, address, type, message);
    }

    /** Waits, with no thread, for the oldest message. Empty if none came in time. */
    public Optional<Received<M>> receive(RunContext run, String step, Duration timeout) {
        return run.mailbox()
                .receive(step, address, timeout)
                .map(letter -> new Received<>(type.fromTree(letter.body()), letter.from(), letter.caller()));
    }
}
