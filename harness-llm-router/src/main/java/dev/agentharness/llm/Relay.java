package dev.agentharness.llm;

import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/** Stands between a caller and the attempts made for it. It passes text on while {@code mayTalk}, and can be cancelled by itself. */
final class Relay implements CallContext {
    private final CallContext caller;
    private final BooleanSupplier mayTalk;
    private final CompletableFuture<Boolean> cancelled = new CompletableFuture<>();
    private volatile boolean talked;

    Relay(CallContext caller, BooleanSupplier mayTalk) {
        this.caller = caller;
        this.mayTalk = mayTalk;
        caller.onCancel(this::cancel);
    }

    void cancel() {
        cancelled.complete(true);
    }

    /** Waits, and throws {@link CancellationException} as soon as the call is cancelled. */
    void pause(Duration duration) {
        try {
            cancelled.get(TimeUnit.NANOSECONDS.convert(duration), TimeUnit.NANOSECONDS);
        } catch (TimeoutException | ExecutionException timeIsUp) {
            return;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw new CancellationException("The model call was cancelled.");
    }

    @Override
    public void begun() {
        if (mayTalk.getAsBoolean()) {
            caller.begun();
        }
    }

    @Override
    public void text(String delta) {
        if (mayTalk.getAsBoolean()) {
            talked = true;
            caller.text(delta);
        }
    }

    @Override
    public void reset() {
        if (talked) {
            talked = false;
            caller.reset();
        }
    }

    @Override
    public void onCancel(Runnable action) {
        var unused = cancelled.thenRun(action);
    }

    @Override
    public String tenant() {
        return caller.tenant();
    }

    @Override
    public int maxReplyBytes() {
        return caller.maxReplyBytes();
    }

    @Override
    public boolean needsPrice() {
        return caller.needsPrice();
    }
}
