package dev.agentharness.core.store;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNullElse;

import dev.agentharness.core.error.StoreException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Tells live runtimes from dead ones by file locks, which the operating system drops when a process dies.
 *
 * <p>Each owner locks two files. Closing any channel to a file drops the whole process's POSIX lock on it, so the file
 * that other processes rely on must never be probed from the owner's own JVM. The other file is probed first: Java
 * reports an overlap for a lock taken in this JVM, through any class loader, whether or not the system still has it.
 */
final class OwnerLocks {
    private static final String FOR_THIS_JVM = ".jvm";
    private static final String FOR_OTHERS = ".lock";
    private static final Duration LITTER_AGE = Duration.ofMinutes(10);

    private final Path directory;
    private final Map<String, List<FileChannel>> held = new ConcurrentHashMap<>();

    OwnerLocks(Path directory) {
        this.directory = directory;
    }

    String acquire() {
        String owner = UUID.randomUUID().toString();
        List<FileChannel> channels = new ArrayList<>();
        held.put(owner, channels);
        try {
            Files.createDirectories(directory);
            removeLitter();
            for (String suffix : List.of(FOR_THIS_JVM, FOR_OTHERS)) {
                FileChannel channel = FileChannel.open(directory.resolve(owner + suffix), CREATE_NEW, WRITE);
                channels.add(channel);
                if (channel.tryLock() == null) {
                    throw new IOException("another process holds a new file's lock");
                }
            }
            return owner;
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** Deletes the files of owners that died. Young files are left, since their owner may be about to lock them. */
    private void removeLitter() throws IOException {
        long cutoff = System.currentTimeMillis() - LITTER_AGE.toMillis();
        try (Stream<Path> files = Files.list(directory)) {
            for (Path file : files.filter(
                            f -> f.toString().endsWith(FOR_OTHERS) && f.toFile().lastModified() < cutoff)
                    .toList()) {
                String owner = file.getFileName().toString().replace(FOR_OTHERS, "");
                if (!isHeld(owner)) {
                    release(owner);
                }
            }
        }
    }

    boolean isHeld(String owner) {
        return held.containsKey(owner) || isLocked(owner + FOR_THIS_JVM) || isLocked(owner + FOR_OTHERS);
    }

    @SuppressWarnings("LockOnNonEnclosingClassLiteral") // A platform class is the same object for every class loader.
    private boolean isLocked(String name) {
        // One probe at a time in the JVM, or two probes of a dead owner would each take the other for the owner.
        synchronized (FileLock.class) {
            try (FileChannel channel = FileChannel.open(directory.resolve(name), READ)) {
                return channel.tryLock(0, Long.MAX_VALUE, true) == null;
            } catch (OverlappingFileLockException inThisJvm) {
                return true;
            } catch (NoSuchFileException retired) {
                return false;
            } catch (IOException e) {
                throw failure(e);
            }
        }
    }

    void release(String owner) {
        try {
            for (FileChannel channel : requireNonNullElse(held.remove(owner), List.<FileChannel>of())) {
                channel.close();
            }
            Files.deleteIfExists(directory.resolve(owner + FOR_THIS_JVM));
            Files.deleteIfExists(directory.resolve(owner + FOR_OTHERS));
        } catch (IOException e) {
            throw failure(e);
        }
    }

    void releaseAll() {
        held.keySet().forEach(this::release);
    }

    private StoreException failure(IOException e) {
        return new StoreException("Cannot use the lock files in " + directory + ": " + e, e);
    }
}
