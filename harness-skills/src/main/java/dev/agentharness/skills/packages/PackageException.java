package dev.agentharness.skills.packages;

import dev.agentharness.core.error.HarnessException;
import java.nio.file.Path;

/** Something is wrong with a package or a bundle. The message names the file, and the line where there is one. */
public final class PackageException extends HarnessException {
    private static final long serialVersionUID = 1L;

    PackageException(Path file, String problem) {
        super("INVALID_PACKAGE", file + ": " + problem);
    }

    PackageException(Path file, int line, String problem) {
        super("INVALID_PACKAGE", file + ":" + line + ": " + problem);
    }
}
