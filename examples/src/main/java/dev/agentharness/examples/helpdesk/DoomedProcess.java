package dev.agentharness.examples.helpdesk;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentharness.core.Effect;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.StepInterceptor;
import dev.agentharness.core.store.RunStore;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A second JVM that starts a run, and dies just after its first write, before it can record that. */
public final class DoomedProcess {
    private static final int KILLED = 137;

    private DoomedProcess() {}

    /** Returns whether it died, which it does not if the run waits before any write. */
    static boolean run(Path runs, URI ticketService, String id, String text, Map<String, String> environment)
            throws IOException, InterruptedException {
        ProcessBuilder process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--enable-native-access=ALL-UNNAMED",
                        "-Dorg.sqlite.tmpdir=" + runs.getParent(),
                        "-cp",
                        classPath(),
                        DoomedProcess.class.getName(),
                        runs.toString(),
                        ticketService.toString(),
                        id)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        process.environment().keySet().removeIf(name -> name.matches("(OPENAI|ANTHROPIC)_.*"));
        process.environment().putAll(environment);
        Process started = process.start();
        try (OutputStream input = started.getOutputStream()) {
            input.write(text.getBytes(UTF_8));
        }
        return started.waitFor() == KILLED;
    }

    /** Under Maven the program's jars are in a class loader of their own. */
    private static String classPath() {
        return DoomedProcess.class.getClassLoader() instanceof URLClassLoader loader
                ? Stream.of(loader.getURLs())
                        .map(url -> Path.of(URI.create(url.toString())).toString())
                        .collect(Collectors.joining(File.pathSeparator))
                : System.getProperty("java.class.path");
    }

    public static void main(String[] args) throws IOException {
        StepInterceptor dieAfterWriting = (step, next) -> {
            Object result = next.call();
            if (step.effect() != Effect.READ_ONLY) {
                Runtime.getRuntime().halt(KILLED);
            }
            return result;
        };
        try (HarnessRuntime runtime = HarnessRuntime.builder()
                .store(RunStore.sqlite(Path.of(args[0])))
                .intercept(dieAfterWriting)
                .build()) {
            runtime.run(
                    HelpDesk.graph(DemoModel.from(System.getenv()), new HelpDeskSkills(URI.create(args[1]))),
                    Ticket.of(Demo.CALLER.user(), new String(System.in.readAllBytes(), UTF_8)),
                    RunOptions.id(args[2]).caller(Demo.CALLER));
        }
    }
}
