package dev.agentharness.core;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.error.StoreException;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.core.stats.Mark;
import dev.agentharness.core.store.Entry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The library's own records in the journal and the inbox. Their field names are part of the stored format. */
final class Notes {
    static final long NEVER = Long.MAX_VALUE;
    static final long NANOS_NOTED = 1_000_000;

    /** With RUN_STARTED. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Start(
            Caller caller,
            Bounds bounds,
            Map<String, String> options,
            @Nullable Map<String, String> mdc,
            @Nullable Map<String, String> trace,
            @Nullable String conversation) {}

    /** With RUN_RESUMED, beside the fields of {@link Rest}. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Resume(@Nullable Bounds bounds, boolean changedStepsAllowed) {}

    /**
     * With every entry that releases a run.
     *
     * @param timer when its next timer is due
     * @param failure what a resume reopens
     * @param replies the entries of the requests to other runs that it waits on, if it waits for nothing else
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Rest(
            Reason reason,
            Spend spend,
            @Nullable Long timer,
            @Nullable Failure failure,
            @Nullable Resume resume,
            @Nullable List<Long> replies) {
        Rest(Reason reason, Spend spend) {
            this(reason, spend, null, null, null, null);
        }
    }

    /** With WRITE_STARTED. {@code owners} are all the runtimes that have attempted the write. */
    record Intent(Effect effect, List<String> owners) {}

    /** With a step's or a scope's result, a wait or a retry; each kind of entry uses a few of the fields. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Outcome(
            @Nullable Spend spend,
            @Nullable Failure failure,
            @Nullable String by,
            @Nullable Long until,
            @Nullable Request request,
            @Nullable Long millis,
            @Nullable List<Mark> marks,
            @Nullable List<Retried> retried,
            @Nullable String deliveredTo) {
        /** With the working time so far, unless that is under a millisecond. */
        Outcome after(long nanos) {
            return new Outcome(
                    spend,
                    failure,
                    by,
                    until,
                    request,
                    nanos < NANOS_NOTED ? null : nanos / NANOS_NOTED,
                    marks,
                    retried,
                    deliveredTo);
        }

        static Outcome of(Spend spend, @Nullable Failure failure, @Nullable String by) {
            return of(spend, failure, by, List.of(), List.of());
        }

        static Outcome of(
                Spend spend, @Nullable Failure failure, @Nullable String by, List<Mark> marks, List<Retried> retried) {
            return new Outcome(
                    spend.equals(Spend.NONE) ? null : spend,
                    failure,
                    by,
                    null,
                    null,
                    null,
                    marks.isEmpty() ? null : marks,
                    retried.isEmpty() ? null : retried,
                    null);
        }

        /** For a write of which it is not known whether it happened. */
        static Outcome unknown(Spend spend, @Nullable Failure doubt, Request request) {
            return new Outcome(spend, doubt, null, null, request, null, null, null, null);
        }

        static Outcome waiting(long until, @Nullable Failure failure, @Nullable Request request) {
            return new Outcome(null, failure, null, until, request, null, null, null, null);
        }

        /** For a receive that took the letter of the closed one at that path. */
        static Outcome takenFrom(String path) {
            return new Outcome(null, null, null, null, null, null, null, null, path);
        }
    }

    /** An attempt at a step that failed, and was followed by another. */
    record Retried(int attempt, String code, String message) {}

    /** What a person needs in order to reply. {@code ended} says that no attempt at the write is still running. */
    record Request(JsonNode schema, String message, boolean ended, int rejectedReplies) {}

    /** In the inbox. {@code target} is the entry that it replies to, or 0 if it is for the whole run. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Message(
            Kind kind,
            long target,
            @Nullable String json,
            @Nullable Failure failure,
            String by) {
        enum Kind {
            CANCEL,
            PAUSE,
            /** An answer, or the value of a write that was resolved as done. */
            VALUE,
            /** The result of the write itself, from an attempt that outlived its timeout or its owner. */
            LATE_RESULT,
            /** The write was not done, or its result cannot be stored. */
            FAILED,
            RETRY,
            EXPIRED,
            /** The run passed the question by. If it comes to it after all, it asks again. */
            WITHDRAWN,
            /** A late attempt ended without a result, so reconciling may now get further. */
            ENDED
        }

        /** One that says nothing but its kind. */
        static Message bare(Kind kind, long target) {
            return new Message(kind, target, null, null, "");
        }
    }

    private Notes() {}

    static byte[] write(Object note) {
        return JsonType.of(Object.class).encode(note);
    }

    static <T> T read(Entry entry, Class<T> type) {
        return read(requireNonNull(entry.detail(), "detail"), type);
    }

    static <T> T read(byte[] json, Class<T> type) {
        try {
            return JsonType.of(type).decode(json);
        } catch (HarnessException e) {
            throw new StoreException(
                    "A stored payload cannot be read. If the store was written with a PayloadCodec, open it with that codec.",
                    e);
        }
    }

    static long after(long now, Duration duration) {
        if (duration.isNegative()) {
            return now;
        }
        return duration.toSeconds() >= (NEVER - now) / 1000 - 1 ? NEVER : now + duration.toMillis();
    }
}
