package dev.agentharness.core;

import dev.agentharness.core.store.RunQuery;
import java.time.Instant;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Selects runs, or their pending requests. Immutable; each method returns a narrower copy. */
public final class RunFilter {
    private static final int MAX_LIMIT = 10_000;

    private @Nullable String tenant;
    private @Nullable String id;
    private @Nullable String flow;
    private @Nullable String status;
    private @Nullable String uidAbove;
    private @Nullable String uidBelow;
    private int limit = 100;

    @Nullable
    String cursor;

    private RunFilter() {}

    /** Every run of every tenant, 100 to a page. */
    public static RunFilter all() {
        return new RunFilter();
    }

    public RunFilter tenant(String value) {
        return with(filter -> filter.tenant = value);
    }

    public RunFilter id(String value) {
        return with(filter -> filter.id = value);
    }

    public RunFilter flow(String value) {
        return with(filter -> filter.flow = value);
    }

    public RunFilter status(RunStatus value) {
        return with(filter -> filter.status = value.name());
    }

    /** Runs created at or after this time. */
    public RunFilter createdFrom(Instant time) {
        return with(filter -> filter.uidAbove = Uids.boundary(time));
    }

    public RunFilter createdBefore(Instant time) {
        return with(filter -> filter.uidBelow = Uids.boundary(time));
    }

    /** The size of a page, up to 10,000. */
    public RunFilter limit(int value) {
        if (value < 1 || value > MAX_LIMIT) {
            throw new IllegalArgumentException("A page holds from 1 to " + MAX_LIMIT + " items, not " + value);
        }
        return with(filter -> filter.limit = value);
    }

    /** Continues from {@link Page#next()}. */
    public RunFilter after(String value) {
        if (!value.matches("[0-9a-f]{32}(-\\d{1,18})?")) {
            throw new IllegalArgumentException("Not a cursor from Page.next(): " + value);
        }
        return with(filter -> filter.cursor = value);
    }

    RunQuery query() {
        return new RunQuery(tenant, id, flow, status, uidAbove, uidBelow, limit);
    }

    /** The query for the page of runs after the cursor. */
    RunQuery nextRuns() {
        return new RunQuery(tenant, id, flow, status, uidAbove, cursor == null ? uidBelow : cursor, limit);
    }

    private RunFilter with(Consumer<RunFilter> change) {
        RunFilter copy = new RunFilter();
        copy.tenant = tenant;
        copy.id = id;
        copy.flow = flow;
        copy.status = status;
        copy.uidAbove = uidAbove;
        copy.uidBelow = uidBelow;
        copy.limit = limit;
        copy.cursor = cursor;
        change.accept(copy);
        return copy;
    }
}
