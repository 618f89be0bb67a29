package dev.agentharness.llm;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.agentharness.core.Spend;
import io.opentelemetry.context.Context;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One hedged attempt: if a model's first token is late, the next runs beside it, and the first to produce one goes on alone. */
final class Race {
    /** A call on a thread of its own. */
    private final class Lane {
        final Station station;
        final Relay relay = new Relay(context, () -> lead(this));
        final CompletableFuture<ChatReply> reply = new CompletableFuture<>();
        final Thread thread = new Thread(Context.current().wrap(this::call), "harness-hedge");

        Lane(Station station) {
            this.station = station;
            thread.setDaemon(true);
            thread.start();
            relay.onCancel(thread::interrupt);
        }

        private void call() {
            try {
                ChatReply whole = station.call(Station.Admission.GRANTED, request, relay);
                reply.complete(whole);
                lead(this);
            } catch (RuntimeException | Error e) {
                reply.completeExceptionally(e);
            }
            changed.release();
        }
    }

    private final ChatRequest request;
    private final CallContext context;
    private final Consumer<ModelAttempt> onAttempt;
    private final Consumer<Spend> onSpend;
    private final AtomicReference<@Nullable Lane> leader = new AtomicReference<>();
    private final Semaphore changed = new Semaphore(0);
    private final List<Lane> lanes = new ArrayList<>();

    Race(ChatRequest request, CallContext context, Consumer<ModelAttempt> onAttempt, Consumer<Spend> onSpend) {
        this.request = request;
        this.context = context;
        this.onAttempt = onAttempt;
        this.onSpend = onSpend;
    }

    /** {@code first} has been admitted. If neither answers, its failure is thrown. */
    ChatReply run(Station first, List<Station> others, Duration patience) {
        Lane own = new Lane(first);
        lanes.add(own);
        try {
            if (!changed.tryAcquire(TimeUnit.NANOSECONDS.convert(patience), TimeUnit.NANOSECONDS)) {
                others.stream()
                        .filter(other -> other.admit(request, false) == Station.Admission.GRANTED)
                        .findFirst()
                        .ifPresent(other -> lanes.add(new Lane(other)));
            }
            while (leader.get() == null && !lanes.stream().allMatch(lane -> lane.reply.isCompletedExceptionally())) {
                changed.acquire();
            }
            Lane winner = requireNonNullElse(leader.get(), own);
            lanes.stream().filter(lane -> lane != winner).forEach(lane -> retire(lane, lane == own, others));
            return outcome(winner, own);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException("The model call was cancelled.");
        } finally {
            lanes.stream().filter(lane -> !lane.reply.isDone()).forEach(lane -> lane.relay.cancel());
        }
    }

    private boolean lead(Lane lane) {
        if (leader.compareAndSet(null, lane)) {
            changed.release();
        }
        return leader.get() == lane;
    }

    private void retire(Lane loser, boolean hadHeadStart, List<Station> others) {
        String name = loser.station.model.name();
        Throwable failure = loser.reply.handle((reply, thrown) -> thrown).getNow(null);
        if (failure instanceof ModelException refusal && !refusal.retryable()) {
            others.remove(loser.station);
        }
        if (failure != null) {
            onAttempt.accept(new ModelAttempt(
                    name,
                    failure instanceof ModelException known ? known.kind() : ModelException.Kind.FALLBACK,
                    String.valueOf(failure.getMessage())));
            return;
        }
        ChatReply finished = loser.reply.getNow(null);
        loser.relay.cancel();
        if (hadHeadStart && finished == null) {
            loser.station.noteOvertaken();
        }
        onSpend.accept(finished != null ? finished.spend() : loser.station.chargeCancelled(request, context));
        onAttempt.accept(new ModelAttempt(
                name, ModelException.Kind.RETRY, ModelAttempt.CANCELLED + "it lost the race for the first token"));
    }

    private ChatReply outcome(Lane winner, Lane own) throws InterruptedException {
        try {
            return winner.reply.get();
        } catch (ExecutionException e) {
            if (winner != own && e.getCause() instanceof ModelException failure) {
                onAttempt.accept(new ModelAttempt(winner.station.model.name(), failure.kind(), failure.getMessage()));
                throw ModelException.ofRequest(
                        ModelException.Kind.RETRY, "it had been cancelled for a model that then failed");
            }
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw (RuntimeException) requireNonNull(e.getCause());
        }
    }
}
