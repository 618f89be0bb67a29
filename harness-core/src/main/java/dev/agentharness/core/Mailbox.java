package dev.agentharness.core;

import dev.agentharness.core.error.StepFailedException;
import dev.agentharness.core.json.JsonType;
import java.time.Duration;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * Messages between the runs of one tenant. A role is the name of a flow, and its members are that flow's unfinished
 * runs. A message waits in the store until a member expects its type, and then goes to the one that has waited longest.
 * The loop module's {@code Topic} and {@code RequestTopic} are the typed way to use this.
 */
public interface Mailbox {
    /** The code when no member took a request in time, so that nothing was done. */
    String UNCLAIMED = "UNCLAIMED";

    /** The code when a member took a read-only request and did not reply in time. */
    String NO_REPLY = "NO_REPLY";

    /** The code when a request is part of a cycle of waits. The message names the members. */
    String DEADLOCK = "DEADLOCK";

    /** Where a message goes. The type is a name of your choice. */
    record Address(String role, String type) {
        public Address {
            Names.check("A role", role);
            Names.check("A message type", type);
        }
    }

    /**
     * A message as its receiver gets it.
     *
     * @param from the id of the run that sent it
     * @param replyTo present if the sender waits for a reply
     */
    record Letter(String from, Caller caller, JsonNode body, Optional<String> replyTo) {}

    <M> void send(String name, Address to, JsonType<M> type, M message);

    /**
     * Sends a message and waits for the reply. Once a member has taken a request that is not {@link Effect#READ_ONLY},
     * the timeout does not apply, because giving up might have the work done twice.
     *
     * @throws StepFailedException with one of the codes above, or that of a refusal
     */
    <M, R> R request(
            String name, Address to, JsonType<M> type, M message, JsonType<R> reply, Effect effect, Duration timeout);

    /** Waits for the next message at an address of this run's own role. Empty if none came in time. */
    Optional<Letter> receive(String name, Address at, Duration timeout);

    /** A reply is dropped if it comes too late, or from another run than the one that took the request. */
    <R> void reply(String name, Letter letter, JsonType<R> type, R reply);

    /** Tells the sender that nothing was done. */
    void refuse(String name, Letter letter, String code, String message);
}
