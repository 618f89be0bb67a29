package dev.agentharness.testkit.eval;

import dev.agentharness.core.json.Json;
import dev.agentharness.core.store.Hashes;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Digests of what a result depends on. They make up run ids, so a change leads to another run. */
final class Fingerprint {
    private Fingerprint() {}

    static String of(Object... parts) {
        return digest(Json.mapper().writeValueAsBytes(parts));
    }

    /** Of the content of this JVM's class path and module path, so that rebuilding the same classes changes nothing. */
    static String ofCode() {
        return of(Stream.of("java.class.path", "jdk.module.path")
                .flatMap(
                        property -> Pattern.compile(File.pathSeparator).splitAsStream(System.getProperty(property, "")))
                .filter(entry -> !entry.isEmpty())
                .map(Path::of)
                .filter(Files::exists)
                .map(Fingerprint::ofFiles)
                .toList());
    }

    private static String ofFiles(Path root) {
        try (Stream<Path> files = Files.walk(root, FileVisitOption.FOLLOW_LINKS)) {
            List<String> parts = new ArrayList<>();
            for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
                parts.add(root.relativize(file).toString());
                parts.add(digest(Files.readAllBytes(file)));
            }
            return of(parts);
        } catch (IOException e) {
            throw new UncheckedIOException(
                    "Cannot read " + root + " on the class path. Give the evaluation a codeRevision.", e);
        }
    }

    private static String digest(byte[] bytes) {
        return HexFormat.of().formatHex(Hashes.sha256().digest(bytes), 0, 16);
    }
}
