package dev.agentharness.benchmarks.driver;

import dev.agentharness.benchmarks.common.Table;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** Times contenders in alternating windows, so that a slow spell of the machine hits everyone. The first is the peer. */
final class SideBySide {
    private static final int WINDOWS = 5;

    /** Each shape takes paths of its own, such as grouped commits, which the JIT compiler needs about five seconds for. */
    private static final int SETTLING_MILLIS = 8_000;

    /** {@code extra} is how many more steps are timed than are asked for: the loop's closing turn. */
    record Shape(int steps, int extra, int threads) {}

    private SideBySide() {}

    static void compare(Lab lab, int warmUpMillis, List<Shape> shapes, String... contenders) throws Exception {
        List<Rival> rivals = new ArrayList<>();
        try {
            for (String contender : contenders) {
                Rival rival = lab.rival(contender, Lab.STEADY);
                rivals.add(rival);
                rival.loop(shapes.get(0).steps(), 1, warmUpMillis);
            }
            Table.head(
                    "Steps",
                    "At once",
                    "Contender",
                    "Wall us/step",
                    "CPU us/step",
                    "Steps/s",
                    "Wall ratio",
                    "CPU ratio",
                    "Failed runs");
            for (Shape shape : shapes) {
                Map<Rival, List<Rival.Window>> windows = new LinkedHashMap<>();
                for (int round = 0; round <= WINDOWS; round++) {
                    for (Rival rival : rivals) {
                        windows.computeIfAbsent(rival, key -> new ArrayList<>())
                                .add(rival.loop(shape.steps(), shape.threads(), round == 0 ? SETTLING_MILLIS : 1_000));
                    }
                }
                print(shape, windows);
            }
        } finally {
            rivals.forEach(Rival::close);
        }
    }

    private static void print(Shape shape, Map<Rival, List<Rival.Window>> windows) {
        List<Rival.Window> peer = windows.values().iterator().next();
        windows.forEach((rival, own) -> {
            double wall = microsPerStep(shape, own, Rival.Window::wallNanos);
            double cpu = microsPerStep(shape, own, Rival.Window::cpuNanos);
            Table.row(
                    shape.steps(),
                    shape.threads(),
                    rival.name,
                    wall,
                    cpu,
                    Math.round(1e6 / wall),
                    microsPerStep(shape, peer, Rival.Window::wallNanos) / wall,
                    microsPerStep(shape, peer, Rival.Window::cpuNanos) / cpu,
                    own.stream().mapToLong(Rival.Window::failures).sum());
        });
    }

    /** The median, leaving out the first window, which warms up. */
    private static double microsPerStep(Shape shape, List<Rival.Window> windows, ToDoubleFunction<Rival.Window> nanos) {
        return windows.stream()
                .skip(1)
                .mapToDouble(
                        window -> nanos.applyAsDouble(window) / 1e3 / window.runs() / (shape.steps() + shape.extra()))
                .sorted()
                .toArray()[WINDOWS / 2];
    }
}
