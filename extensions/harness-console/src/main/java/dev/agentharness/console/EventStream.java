package dev.agentharness.console;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunInfo;
import dev.agentharness.core.event.EventType;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A run's events as server-sent events: those in the store, and then each new one. */
final class EventStream {
    private static final int PAGE = 256;

    private final Catalog catalog;
    private final Streams streams;
    private final Map<List<Object>, Channel> channels = new ConcurrentHashMap<>();
    private final Pace pace = new Pace();

    EventStream(Catalog catalog, Streams streams) {
        this.catalog = catalog;
        this.streams = streams;
    }

    Route route() {
        return Route.raw(
                "GET /api/runs/{id}/stream?tenant&after",
                "Streams events until the run is over, from the header Last-Event-ID or from \"after\"",
                Wire.EVENTS,
                Event.class,
                call -> {
                    RunHandle<?> run = catalog.run(call);
                    String lastSeen = Gate.header(call.exchange, "Last-Event-ID");
                    long after = lastSeen.isEmpty() ? call.number("after", 0) : Call.number("Last-Event-ID", lastSeen);
                    // The channel is shared, and would skip events for everyone if it began past the journal's end.
                    boolean over = after > 0
                            && Channel.frame(StepRoutes.event(run, after), new Masks(Set.of()))
                                    .last();
                    return streams.open(call.exchange, out -> new Listener(run, out, after, over).serve());
                });
    }

    private final class Listener {
        private final RunHandle<?> run;
        private final OutputStream out;
        private final Masks masks = catalog.masks();
        private long cursor;
        private boolean over;

        Listener(RunHandle<?> run, OutputStream out, long after, boolean over) {
            this.run = run;
            this.out = out;
            this.cursor = after;
            this.over = over;
        }

        void serve() throws IOException, InterruptedException {
            RunInfo info = run.info();
            List<Object> key = List.of(info.tenant(), info.id(), info.createdAt());
            Channel channel = requireNonNull(channels.compute(key, (any, open) -> {
                Channel joined = open != null ? open : new Channel(run, cursor, masks);
                joined.listeners++;
                return joined;
            }));

            try {
                while (!over && streams.isOpen()) {
                    long position = channel.position();
                    readStore();
                    follow(channel, position);
                }
            } finally {

                channels.compute(key, (any, open) -> {
                    if (--channel.listeners > 0) {
                        return channel;
                    }
                    channel.close();
                    return null;
                });
            }
        }

        private void readStore() throws IOException, InterruptedException {
            List<Channel.Frame> page;
            do {
                // Read in its turn, so that listeners who wait for theirs hold nothing.
                page = pace.take(() -> run.history(cursor, PAGE).stream()
                        .map(event -> Channel.frame(event, masks))
                        .toList());
                send(page);
            } while (page.size() == PAGE);
        }

        /** Returns early if this listener has fallen behind the channel. */
        private void follow(Channel channel, long from) throws IOException, InterruptedException {
            long position = from;
            while (!over && streams.isOpen()) {
                if (!channel.await(position, Streams.HEARTBEAT)) {
                    // It throws once the run is deleted or the runtime is closed, which ends the stream.
                    var unused = run.info();
                    Streams.beat(out);
                    continue;
                }
                long next = position;
                List<Channel.Frame> frames = pace.take(() -> channel.from(next));
                if (frames.isEmpty()) {
                    out.write(Wire.frame(
                            null,
                            new Event(cursor, EventType.TEXT_RESET, "", "", Instant.now(), null, null, null, false)));
                    return;
                }
                send(frames);
                position += frames.size();
            }
        }

        private void send(List<Channel.Frame> frames) throws IOException {
            for (Channel.Frame frame : frames) {
                if (frame.stored() ? frame.sequence() > cursor : frame.sequence() >= cursor) {
                    out.write(frame.bytes());
                    cursor = frame.stored() ? frame.sequence() : cursor;
                    over |= frame.last();
                }
            }
            out.flush();
        }
    }
}
