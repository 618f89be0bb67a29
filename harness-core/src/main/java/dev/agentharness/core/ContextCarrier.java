package dev.agentharness.core;

/**
 * Takes a thread-local, such as a security context, to the threads on which a run's steps execute. The MDC and the
 * OpenTelemetry context are carried without one.
 */
public interface ContextCarrier {
    /** A value of the thread-local that can be put on another thread. */
    @FunctionalInterface
    interface Carried {
        /** Sets it on the current thread. Closing the result puts back what was there. */
        AutoCloseable install();
    }

    /** Reads the current thread's value. */
    Carried capture();

    /** Makes the value for a run that goes on without the thread that started it: after a wait, a queue or a crash. */
    Carried rebuild(Caller caller);
}
