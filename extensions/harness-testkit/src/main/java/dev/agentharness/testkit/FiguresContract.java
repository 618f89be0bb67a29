package dev.agentharness.testkit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.agentharness.core.event.EventType;
import dev.agentharness.core.stats.Figure;
import dev.agentharness.core.stats.FigureFilter;
import dev.agentharness.core.store.Commit;
import dev.agentharness.core.store.Entry;
import dev.agentharness.core.store.StoredRun;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The part of {@link RunStoreContract} on what runs add up to. */
abstract class FiguresContract extends StoreFixture {
    @Test
    final void figuresAreAddedUpByPeriodAndTenantAndGoWithTheirRun() {
        Figure figure = new Figure("skill", "s", 2, 1, 30, 20, 5, 7, 0, 0.5);
        Commit.Release release = new Commit.Release("COMPLETED", null, true, null, List.of(figure));
        store.commit(List.of(creation("a", "t1", "x", release), creation("b", "t2", "x", release)));
        assertEquals(List.of(2L, 0L), List.of(store.count("COMPLETED"), store.count("WAITING")));
        FigureFilter all = FigureFilter.since(Instant.EPOCH);
        assertEquals(List.of(figure.plus(figure)), store.figures(all.withFlow("flow")));
        assertEquals(List.of(figure), store.figures(all.withTenant("t1")));
        assertEquals(List.of(), store.figures(all.withFlow("other")));
        assertEquals(List.of(), store.figures(FigureFilter.since(Instant.ofEpochSecond(100))));
        store.delete(List.of("a"));
        assertEquals(List.of(figure), store.figures(all));
    }

    @Test
    final void aPeriodOfFiguresIsExactToTheMillisecondAcrossDays() {
        long day = Duration.ofDays(1).toMillis();
        List<Long> times = List.of(day - 1, day, day + 1, 2 * day - 1, 3 * day);
        Figure figure = new Figure("skill", "s", 1, 0, 3, 3, 0, 0, 0, 0);
        for (long time : times) {
            StoredRun run = create("at-" + time);
            Entry last = new Entry(2, EventType.RUN_COMPLETED, "", "", time, null, null, null);
            Commit.Release release = new Commit.Release("COMPLETED", null, true, null, List.of(figure));
            assertTrue(commit(new Commit(
                    run.uid(), run.epoch(), 0, null, List.of(last), List.of(), List.of(), List.of(), release)));
        }
        for (long from : times) {
            for (long before : times) {
                assertEquals(
                        times.stream()
                                .filter(time -> time >= from && time < before)
                                .map(time -> figure)
                                .reduce(Figure::plus)
                                .stream()
                                .toList(),
                        store.figures(FigureFilter.between(Instant.ofEpochMilli(from), Instant.ofEpochMilli(before))));
            }
        }
    }
}
