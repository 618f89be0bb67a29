package dev.agentharness.cli;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;

/** The entry point of {@code harness.jar}. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        // Otherwise the validator announces itself through java.util.logging.
        System.setProperty("org.jboss.logging.provider", "slf4j");
        PrintStream out = new PrintStream(new FileOutputStream(FileDescriptor.out), true, StandardCharsets.UTF_8);
        PrintStream err = new PrintStream(new FileOutputStream(FileDescriptor.err), true, StandardCharsets.UTF_8);
        // What a skill prints is not the answer.
        System.setOut(err);
        System.setErr(err);
        Terminal terminal = new Terminal(System.in, out, err);
        System.exit(terminal.reporting(
                () -> new Harness(terminal, System.getenv()).execute(Utf8Arguments.restore(arguments))));
    }
}
