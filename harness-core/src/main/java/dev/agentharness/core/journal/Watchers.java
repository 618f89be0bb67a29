package dev.agentharness.core.journal;

import dev.agentharness.core.event.RunEvent;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Tells threads in this process that a run changed, so that they need not wait for their next look at the store. */
public final class Watchers {
    /** Must return at once: it is called by the thread that commits. */
    public interface Watcher {
        void changed();

        default void streamed(RunEvent text) {}
    }

    private final ConcurrentHashMap<String, List<Watcher>> byRun = new ConcurrentHashMap<>();

    public void add(String uid, Watcher watcher) {
        byRun.merge(
                uid,
                List.of(watcher),
                (old, added) -> Stream.concat(old.stream(), added.stream()).toList());
    }

    public void remove(String uid, Watcher watcher) {
        byRun.computeIfPresent(uid, (key, old) -> {
            List<Watcher> rest = old.stream().filter(other -> other != watcher).toList();
            return rest.isEmpty() ? null : rest;
        });
    }

    public void changed(String uid) {
        byRun.getOrDefault(uid, List.of()).forEach(Watcher::changed);
    }

    public void allChanged() {
        byRun.keySet().forEach(this::changed);
    }

    /** Makes the event only if somebody is watching. */
    public void streamed(String uid, Supplier<RunEvent> text) {
        List<Watcher> watchers = byRun.get(uid);
        if (watchers != null) {
            RunEvent event = text.get();
            watchers.forEach(watcher -> watcher.streamed(event));
        }
    }

    int count(String uid) {
        return byRun.getOrDefault(uid, List.of()).size();
    }
}
