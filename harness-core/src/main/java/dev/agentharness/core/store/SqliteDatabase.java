package dev.agentharness.core.store;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.error.StoreException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteErrorCode;

/** A SQLite file in WAL mode, with one connection that writes and one that reads beside it. */
final class SqliteDatabase implements Database {
    private static final String SCHEMA_TABLE = "SELECT 1 FROM sqlite_master WHERE name = 'harness_schema'";
    private static final Duration BUSY_TIMEOUT = Duration.ofSeconds(30);

    private record Channel(Sql sql, ReentrantLock lock) {}

    private final Path file;
    private final Channel writer;
    private final Channel reader;
    private final OwnerLocks owners;

    private SqliteDatabase(Path file, Sql writer, Sql reader) {
        this.file = file;
        this.writer = new Channel(writer, new ReentrantLock());
        this.reader = new Channel(reader, new ReentrantLock());
        this.owners = new OwnerLocks(file.resolveSibling(file.getFileName() + "-owners"));
    }

    static SqliteDatabase open(Path file) {
        return open(file, Migrations.bundled("sqlite"));
    }

    static SqliteDatabase open(Path file, Migrations migrations) {
        SqliteDatabase database = connect(file.toAbsolutePath());
        try {
            database.write(sql -> {
                // First, so that a foreign file or a newer schema is refused before anything is changed.
                migrations.version(sql, SCHEMA_TABLE);
                return useWal(sql);
            });
            migrations.apply(database, SCHEMA_TABLE, sql -> true);
            // SQLite opens a read-only file without a word. Say so now, not at the first run.
            database.transaction(sql -> sql.update("DELETE FROM harness_schema WHERE version < 0"));
            return database;
        } catch (RuntimeException e) {
            database.close();
            throw e;
        }
    }

    private static SqliteDatabase connect(Path file) {
        if (Files.isDirectory(file)) {
            throw new StoreException("Cannot use " + file + ": it is a directory, not a database file.");
        }
        if (!Files.isDirectory(requireNonNull(file.getParent()))) {
            throw new StoreException("Cannot use " + file + ": the directory " + file.getParent() + " does not exist.");
        }
        if (!Files.isWritable(Files.exists(file) ? file : file.getParent())) {
            throw new StoreException("Cannot use " + file + ": the file or its directory is read-only.");
        }
        if (file.toFile().length() == 1) {
            // SQLite takes a file of one byte for an empty one, and would overwrite it.
            throw new StoreException("Cannot use " + file + ": it is not a SQLite database.");
        }
        SQLiteConfig config = new SQLiteConfig();
        config.setBusyTimeout((int) BUSY_TIMEOUT.toMillis());
        config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
        config.enableFullSync(true);
        config.setGetGeneratedKeys(false);
        // As a URI, so that a "?" in the name stays part of the name.
        String url = "jdbc:sqlite:" + file.toUri();
        try {
            Connection writer = config.createConnection(url);
            try {
                // The real path, so that all who reach the file through links see the same owners.
                return new SqliteDatabase(
                        file.toRealPath(), new Sql(writer, false), new Sql(config.createConnection(url), false));
            } catch (SQLException | IOException e) {
                writer.close();
                throw e;
            }
        } catch (SQLException | IOException e) {
            throw failure(file, e);
        }
    }

    /** Switching to WAL does not wait for other processes by itself, and several may be starting together. */
    private static boolean useWal(Sql sql) throws SQLException {
        long deadline = System.nanoTime() + BUSY_TIMEOUT.toNanos();
        while (true) {
            try {
                String mode = sql.query("PRAGMA journal_mode = WAL", row -> row.getString(1))
                        .get(0);
                if (!mode.equals("wal")) {
                    throw new SQLException("its file system does not support a write-ahead log; use a local disk");
                }
                return true;
            } catch (SQLException e) {
                if (e.getErrorCode() != SQLiteErrorCode.SQLITE_BUSY.code || System.nanoTime() - deadline > 0) {
                    throw e;
                }
                sql.forgetStatements();
                LockSupport.parkNanos(10_000_000);
            }
        }
    }

    @Override
    public <T> T read(Work<T> work) {
        return use(reader, work);
    }

    @Override
    public <T> T write(Work<T> work) {
        return use(writer, work);
    }

    @Override
    public <T> T transaction(Work<T> work) {
        return use(writer, sql -> sql.transaction("BEGIN IMMEDIATE", work));
    }

    private <T> T use(Channel channel, Work<T> work) {
        channel.lock().lock();
        try {
            return work.apply(channel.sql());
        } catch (SQLException e) {
            try {
                channel.sql().forgetStatements();
            } catch (SQLException also) {
                e.addSuppressed(also);
            }
            throw failure(file, e);
        } finally {
            channel.lock().unlock();
        }
    }

    private static StoreException failure(Path file, Exception e) {
        String cause = switch (SQLiteErrorCode.getErrorCode(e instanceof SQLException sql ? sql.getErrorCode() : -1)) {
            case SQLITE_NOTADB -> "it is not a SQLite database. ";
            case SQLITE_READONLY -> "the file or its directory is read-only. ";
            case SQLITE_FULL -> "the disk is full. ";
            case SQLITE_IOERR -> "the disk failed, or is full. ";
            default -> "";
        };
        return new StoreException("Cannot use " + file + ": " + cause + e.getMessage(), e);
    }

    @Override
    public String locking(String clause) {
        return "";
    }

    @Override
    public String bytesType() {
        return "blob";
    }

    @Override
    public String register() {
        return owners.acquire();
    }

    @Override
    public void retire(String owner) {
        owners.release(owner);
    }

    @Override
    public boolean hasEnded(String owner) {
        return !owners.isHeld(owner);
    }

    @Override
    public List<String> lapsed(List<String> candidates) {
        return candidates.stream().filter(this::hasEnded).toList();
    }

    @Override
    public void close() {
        Work<Boolean> close = sql -> {
            sql.close();
            return true;
        };
        try {
            read(close);
            write(close);
        } finally {
            owners.releaseAll();
        }
    }
}
