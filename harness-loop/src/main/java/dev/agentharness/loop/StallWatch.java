package dev.agentharness.loop;

import java.util.ArrayList;
import java.util.List;

/** Notices turns that teach the model nothing. Polling is no stall as long as its result changes. */
final class StallWatch {
    private static final int LONGEST_CYCLE = 2;

    private final List<List<Observation>> turns = new ArrayList<>();

    /** A-A-A, since one repeat may be an honest second look; or A-B-A-B. */
    boolean isStalledAfter(List<Observation> turn) {
        turns.add(turn);
        if (turns.size() > 2 * LONGEST_CYCLE) {
            turns.remove(0);
        }
        return repeats(0, 1) ? repeats(1, 2) : repeats(0, 2) && repeats(1, 3);
    }

    private boolean repeats(int back, int further) {
        if (further >= turns.size()) {
            return false;
        }
        List<Observation> one = turns.get(turns.size() - 1 - back);
        List<Observation> other = turns.get(turns.size() - 1 - further);
        return one.size() == other.size()
                && one.stream().allMatch(each -> other.stream().anyMatch(each::repeats));
    }
}
