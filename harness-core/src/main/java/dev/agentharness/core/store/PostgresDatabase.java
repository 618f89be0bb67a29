package dev.agentharness.core.store;

import static java.util.Objects.requireNonNullElse;

import dev.agentharness.core.error.StoreException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** PostgreSQL through the user's pool. Each runtime has one lease, on the database's clock, for all of its runs. */
final class PostgresDatabase implements Database {
    private static final Logger log = LoggerFactory.getLogger(PostgresDatabase.class);
    private static final String SCHEMA_TABLE =
            "SELECT 1 FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'harness_schema'";
    private static final Duration NETWORK_TIMEOUT = Duration.ofSeconds(60);

    private final DataSource pool;
    private final long leaseMillis;
    private final String begin;
    private final Set<String> owners = ConcurrentHashMap.newKeySet();
    private final ScheduledExecutorService heartbeat = Executors.newSingleThreadScheduledExecutor(task -> {
        Thread thread = new Thread(null, task, "harness-lease", 0, false);
        thread.setDaemon(true);
        return thread;
    });

    private PostgresDatabase(DataSource pool, Duration lease) {
        this.pool = pool;
        this.leaseMillis = lease.toMillis();
        // The timeout ends the transaction of a frozen process, whose row locks would block every takeover.
        // Plans are kept, so one that scans a table while it is small would go on doing so as it grows.
        this.begin =
                "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL enable_seqscan = off; SET LOCAL idle_in_transaction_session_timeout = "
                        + leaseMillis;
    }

    static PostgresDatabase open(DataSource pool, Duration lease) {
        return open(pool, lease, Migrations.bundled("postgres"));
    }

    static PostgresDatabase open(DataSource pool, Duration lease, Migrations migrations) {
        if (lease.toMillis() < 100 || lease.toHours() > 24) {
            throw new IllegalArgumentException("A lease lasts from 100 ms to 24 hours, not " + lease);
        }
        PostgresDatabase database = new PostgresDatabase(pool, lease);
        migrations.apply(
                database,
                SCHEMA_TABLE,
                sql -> sql.query("SELECT pg_advisory_xact_lock(hashtext('harness_schema'))", row -> true));
        long period = lease.toMillis() / 4;
        var unused =
                database.heartbeat.scheduleWithFixedDelay(database::renewAll, period, period, TimeUnit.MILLISECONDS);
        return database;
    }

    @Override
    public <T> T read(Work<T> work) {
        return write(work);
    }

    /** Statistics lag behind the newest rows, so the planner would expect a handful and sort them all on disk. */
    @Override
    public <T> T summarise(Work<T> work) {
        return write(sql -> sql.transaction("BEGIN READ ONLY; SET LOCAL enable_sort = off", work));
    }

    @Override
    public <T> T write(Work<T> work) {
        // An interrupt would make the pool refuse, and on a virtual thread would close the socket.
        boolean interrupted = Thread.interrupted();
        try (Connection connection = pool.getConnection();
                Sql sql = new Sql(connection, true)) {
            connection.setAutoCommit(true);
            connection.setNetworkTimeout(Runnable::run, (int) NETWORK_TIMEOUT.toMillis());
            return work.apply(sql);
        } catch (SQLException e) {
            // A batch's own message quotes its parameters.
            SQLException cause = requireNonNullElse(e.getNextException(), e);
            throw new StoreException("PostgreSQL failed: " + cause.getMessage(), cause);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    @Override
    public <T> T transaction(Work<T> work) {
        return write(sql -> sql.transaction(begin, work));
    }

    @Override
    public String locking(String clause) {
        return " " + clause;
    }

    @Override
    public String bytesType() {
        return "bytea";
    }

    @Override
    public String register() {
        String owner = UUID.randomUUID().toString();
        write(sql -> sql.update("DELETE FROM harness_owners WHERE lease_end < now() - interval '1 day'"));
        renew(owner);
        owners.add(owner);
        return owner;
    }

    private void renewAll() {
        try {
            owners.forEach(this::renew);
        } catch (RuntimeException e) {
            log.warn("Could not renew the lease; other runtimes may take over this one's runs: {}", e.getMessage());
        }
    }

    private void renew(String owner) {
        write(sql -> sql.update(
                "INSERT INTO harness_owners (id, lease_end) VALUES (?, now() + ? * interval '1 millisecond') ON CONFLICT (id) DO UPDATE SET lease_end = excluded.lease_end",
                owner,
                leaseMillis));
    }

    @Override
    public void retire(String owner) {
        owners.remove(owner);
        write(sql -> sql.update("DELETE FROM harness_owners WHERE id = ?", owner));
    }

    /** A silent process may be frozen or cut off rather than dead, and the database cannot tell which. */
    @Override
    public boolean hasEnded(String owner) {
        return false;
    }

    @Override
    public List<String> lapsed(List<String> candidates) {
        // Nobody could renew while the database was down, so after a restart everyone gets one lease of grace.
        Set<String> alive = Set.copyOf(read(sql -> sql.query(
                "SELECT id FROM harness_owners WHERE greatest(lease_end, pg_postmaster_start_time() + ? * interval '1 millisecond') > now()",
                row -> row.getString(1),
                leaseMillis)));
        return candidates.stream().filter(owner -> !alive.contains(owner)).toList();
    }

    @Override
    public void close() {
        heartbeat.shutdown();
    }
}
