package dev.agentharness.cli;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A folder with skills, the path of a database, and a model. */
abstract class Workplace {
    static final Path GREETER = Path.of("src/test/resources/greeter.yaml").toAbsolutePath();
    static final Path DESK = Path.of("src/test/resources/desk.yaml").toAbsolutePath();

    @TempDir
    Path folder;

    Path db;
    Path skills;
    EchoModel model;

    @BeforeEach
    void prepare() throws IOException {
        db = folder.resolve("runs.db");
        skills = folder.resolve("skills");
        Charge.writeJar(skills);
        model = new EchoModel();
    }

    @AfterEach
    void stopModel() {
        model.close();
    }

    /** Executes a command in this JVM. */
    Printed harness(Object... arguments) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        Terminal terminal = new Terminal(
                InputStream.nullInputStream(),
                new PrintStream(out, true, StandardCharsets.UTF_8),
                new PrintStream(err, true, StandardCharsets.UTF_8));
        int code = new Harness(terminal, model.environment())
                .execute(Stream.of(arguments).map(Object::toString).toArray(String[]::new));
        return new Printed(code, out.toString(StandardCharsets.UTF_8), err.toString(StandardCharsets.UTF_8));
    }

    Printed greet(Object... more) {
        return harness(joined(more, "run", GREETER, "greeter", "--db", db));
    }

    Printed desk(String flow, String input, Object... more) {
        return harness(joined(more, "run", DESK, flow, "--input", input, "--db", db, "--skills", skills));
    }

    String waiting(String id) {
        return desk("review", "{\"draft\": \"Hello\"}", "--id", id).request();
    }

    Printed runs(String verb, Object... more) {
        return harness(joined(more, "runs", verb, "--db", db));
    }

    Printed carryOn(String verb, Object... more) {
        return runs(verb, joined(more, "--file", DESK, "--skills", skills));
    }

    private static Object[] joined(Object[] last, Object... first) {
        return Stream.concat(Stream.of(first), Stream.of(last)).toArray();
    }
}
