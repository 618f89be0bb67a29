package dev.agentharness.memory;

import dev.agentharness.core.error.StoreException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.apache.lucene.analysis.core.WhitespaceAnalyzer;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.ReaderManager;
import org.apache.lucene.index.SegmentInfos;
import org.apache.lucene.index.SerialMergeScheduler;
import org.apache.lucene.index.TieredMergePolicy;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FileSwitchDirectory;
import org.apache.lucene.store.MMapDirectory;
import org.apache.lucene.store.NIOFSDirectory;
import org.apache.lucene.store.SleepingLockWrapper;
import org.apache.lucene.util.IOUtils;

/**
 * A Lucene index in a folder. Each write has a writer of its own, so that processes can share the folder and a failed
 * write leaves nothing broken behind. Reads see the latest commit.
 */
final class LuceneIndex implements Index {
    static final String FORMAT = "harness.memory.format";
    private static final String VERSION = "1";
    private static final long LOCK_WAIT_MILLIS = 60_000;
    private static final long LOCK_POLL_MILLIS = 10;

    private final Path folder;
    private final Directory directory;
    private final Directory mapped;
    private final ReaderManager readers;
    private final ReentrantLock writing = new ReentrantLock();

    private LuceneIndex(Path folder, Directory directory) throws IOException {
        this.folder = folder;
        this.directory = directory;
        if (!DirectoryReader.indexExists(directory)) {
            create();
        }
        checkFormat(SegmentInfos.readLatestCommit(directory).getUserData());
        // Mapped files suit searching, but are slow to close. So the files that describe a commit, which every call
        // reads,
        // and those that a writer opens, are not mapped.
        this.mapped = new MMapDirectory(folder);
        this.readers = new ReaderManager(new FileSwitchDirectory(Set.of("", "si"), directory, mapped, false));
    }

    static LuceneIndex open(Path folder) {
        if (Files.isRegularFile(folder)) {
            throw new StoreException("Cannot use " + folder + ": it is a file, not a folder.");
        }
        try {
            return new LuceneIndex(
                    folder, new SleepingLockWrapper(new NIOFSDirectory(folder), LOCK_WAIT_MILLIS, LOCK_POLL_MILLIS));
        } catch (IOException e) {
            throw failure(folder, e);
        }
    }

    private void create() throws IOException {
        // A writer deletes files whose names look like its own. The lock shows that an earlier creation began here.
        List<String> files = Stream.of(directory.listAll())
                .filter(name -> !name.startsWith(".") && !name.equals("lost+found"))
                .toList();
        if (!files.isEmpty() && !files.contains(IndexWriter.WRITE_LOCK_NAME)) {
            throw new StoreException(
                    "Cannot use " + folder + ": it holds other files. Give the memory a folder of its own.");
        }
        try (IndexWriter writer = writer()) {
            if (!DirectoryReader.indexExists(directory)) {
                writer.setLiveCommitData(Map.of(FORMAT, VERSION).entrySet());
                writer.commit();
            }
        }
    }

    private void checkFormat(Map<String, String> commit) {
        String found = commit.get(FORMAT);
        if (!VERSION.equals(found)) {
            throw new StoreException("Cannot use " + folder + ": "
                    + (found == null
                            ? "it holds another program's index."
                            : "it has format version " + found + ", but this release knows versions up to " + VERSION
                                    + ". Upgrade the library; nothing was changed."));
        }
    }

    @Override
    public <T> T read(Index.Work<View, T> work) {
        return latest(reader -> work.apply(new LuceneView(reader)));
    }

    @Override
    public <T> T write(Index.Work<Edit, T> work) {
        // An interrupt would close the file lock's channel.
        boolean interrupted = Thread.interrupted();
        writing.lock();
        try (IndexWriter writer = writer()) {
            T result = latest(reader -> work.apply(new LuceneEdit(reader, writer)));
            // Merges now. One that the commit set off would come too late for it, and be thrown away with the writer.
            writer.flush();
            writer.maybeMerge();
            writer.commit();
            // Lets go of the files that an erasure replaced.
            readers.maybeRefreshBlocking();
            return result;
        } catch (IOException e) {
            throw failure(folder, e);
        } finally {
            writing.unlock();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private IndexWriter writer() throws IOException {
        return new IndexWriter(
                directory,
                new IndexWriterConfig(new WhitespaceAnalyzer())
                        .setCommitOnClose(false)
                        .setMergeScheduler(new SerialMergeScheduler())
                        .setMergePolicy(new TieredMergePolicy().setForceMergeDeletesPctAllowed(0)));
    }

    private <T> T latest(Index.Work<DirectoryReader, T> work) {
        try {
            readers.maybeRefreshBlocking();
            DirectoryReader reader = readers.acquire();
            try {
                checkFormat(reader.getIndexCommit().getUserData());
                return work.apply(reader);
            } finally {
                readers.release(reader);
            }
        } catch (IOException | SQLException e) {
            throw failure(folder, e);
        }
    }

    private static StoreException failure(Path folder, Exception e) {
        return new StoreException("Cannot use " + folder + ": " + e, e);
    }

    @Override
    public void close() {
        writing.lock();
        try {
            IOUtils.close(readers, mapped, directory);
        } catch (IOException e) {
            throw failure(folder, e);
        } finally {
            writing.unlock();
        }
    }
}
