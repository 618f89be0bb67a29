package dev.agentharness.core;

import static java.util.Objects.requireNonNullElse;

import dev.agentharness.core.event.EventType;
import dev.agentharness.core.stats.Figure;
import dev.agentharness.core.stats.Figures;
import dev.agentharness.core.stats.Mark;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a run has to add to the figures since it last rested. All of it can be worked out from the journal again. */
final class RunFigures {
    private final Map<List<String>, Figure> figures = new HashMap<>();
    /** By path, the scopes that do an earlier step's work. These outlast a rest. */
    private final Map<String, Sequel> sequels = new HashMap<>();

    private Spend spend = Spend.NONE;

    private static final class Sequel {
        final String label;
        long millis;
        boolean failed;

        Sequel(String label, long millis) {
            this.label = label;
            this.millis = millis;
        }
    }

    synchronized void add(EventType type, String path, String label, Notes.@Nullable Outcome note) {
        Spend spent = note == null ? Spend.NONE : requireNonNullElse(note.spend(), Spend.NONE);
        Failure failure = note == null ? null : note.failure();
        spend = spent.equals(Spend.NONE) ? spend : spend.plus(spent);
        if (type == EventType.SCOPE_FAILED) {
            failed(path, failure);
            sequelFailed(path);
        }
        boolean ended = type == EventType.STEP_DONE || type == EventType.STEP_FAILED;
        if (!ended && spent.equals(Spend.NONE)) {
            return;
        }
        List<Mark> marks = note == null || !ended ? List.of() : requireNonNullElse(note.marks(), List.of());
        long millis = note == null || !ended ? 0 : requireNonNullElse(note.millis(), 0L);
        // The step's time and spend go to what its label names, or else to its last mark if that is of the label's
        // kind.
        addNamed(label, ended ? 1 : 0, ended && failure != null, millis, millis, spent);
        addToSequelsAround(path, millis, spent);
        for (int i = 0; i < marks.size(); i++) {
            Mark mark = marks.get(i);
            if (mark.kind().equals(Mark.SEQUEL)) {
                sequels.put(path + mark.name(), new Sequel(label, millis));
                continue;
            }
            add(
                    i == marks.size() - 1 && mark.kind().equals(label)
                            ? figure(label, mark.name(), 1, mark.failed(), millis, millis, spent)
                            : Figure.of(mark));
        }
    }

    /** With the run's own figure, for the commit that gives it up. */
    synchronized List<Figure> at(Ending ending, String flow, long activeMillis) {
        RunFigures all = new RunFigures();
        all.figures.putAll(figures);
        boolean failed = ending.type() == EventType.RUN_FAILED;
        boolean ended = failed || ending.type() == EventType.RUN_COMPLETED;
        if (ended || !spend.equals(Spend.NONE)) {
            long millis = ended ? activeMillis : 0;
            all.add(figure(Figures.FLOW, flow, ended ? 1 : 0, failed, millis, millis, spend));
        }
        all.failed("", ending.note().failure());
        return List.copyOf(all.figures.values());
    }

    synchronized void clear() {
        figures.clear();
        spend = Spend.NONE;
    }

    private void failed(String path, @Nullable Failure failure) {
        if (failure != null && failure.origin().equals(path)) {
            add(Figure.of(Mark.of(Figures.FAILURE, Names.label(failure.code()), true)));
        }
    }

    private void addToSequelsAround(String path, long millis, Spend spent) {
        for (int end = sequels.isEmpty() ? -1 : path.indexOf('/'); end >= 0; end = path.indexOf('/', end + 1)) {
            Sequel sequel = sequels.get(path.substring(0, end));
            if (sequel != null) {
                sequel.millis += millis;
                addNamed(sequel.label, 0, false, millis, sequel.millis, spent);
            }
        }
    }

    /** Its step was counted once, so it fails once however often it is resumed. */
    private void sequelFailed(String path) {
        Sequel sequel = sequels.get(path);
        if (sequel != null && !sequel.failed) {
            sequel.failed = true;
            addNamed(sequel.label, 0, true, 0, 0, Spend.NONE);
        }
    }

    private void addNamed(String label, int count, boolean failed, long millis, long maxMillis, Spend spent) {
        int colon = label.indexOf(':');
        if (colon > 0) {
            add(figure(label.substring(0, colon), label.substring(colon + 1), count, failed, millis, maxMillis, spent));
        }
    }

    private void add(Figure figure) {
        figures.merge(figure.key(), figure, Figure::plus);
    }

    private static Figure figure(
            String kind, String name, int count, boolean failed, long millis, long maxMillis, Spend spend) {
        return new Figure(
                kind,
                name,
                count,
                failed ? 1 : 0,
                millis,
                maxMillis,
                spend.tokens(),
                spend.pricedCost().movePointRight(9).longValue(),
                spend.unpricedCalls(),
                0);
    }
}
