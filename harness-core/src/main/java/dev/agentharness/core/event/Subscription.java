package dev.agentharness.core.event;

/** A listener's place in a run's events. It ends by itself after the run completes, is cancelled or is deleted. */
public interface Subscription extends AutoCloseable {
    /** Blocks until the listener has been given every event that is stored by now, or the subscription has ended. */
    void catchUp();

    /** Stops delivery. The run goes on. */
    @Override
    void close();
}
