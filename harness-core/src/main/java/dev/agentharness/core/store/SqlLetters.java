package dev.agentharness.core.store;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The SQL of a {@link LetterStore}. */
record SqlLetters(Database database) implements LetterStore {
    private static final String SELECT =
            "SELECT id, box, role, sender, awaits_reply, payload, taker FROM harness_letters WHERE ";
    private static final String TAKE =
            "UPDATE harness_letters SET taker = ?, payload = NULL WHERE id = ? AND taker IS NULL";

    /** A letter that wants no reply outlives its sender until it is taken. */
    static final String DELETE_SENT =
            "DELETE FROM harness_letters WHERE sender = ? AND (awaits_reply OR taker IS NOT NULL)";

    @Override
    public void addLetter(StoredLetter letter) {
        database.write(sql -> sql.update(
                "INSERT INTO harness_letters (id, box, role, sender, awaits_reply, payload) VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
                letter.id(),
                letter.box(),
                letter.role(),
                letter.sender(),
                letter.awaitsReply(),
                letter.payload()));
    }

    @Override
    public Optional<StoredLetter> letter(String id) {
        return first(SELECT + "id = ?", SqlLetters::read, id);
    }

    @Override
    public Optional<StoredLetter> firstLetter(String box) {
        return first(SELECT + "box = ? AND taker IS NULL ORDER BY number LIMIT 1", SqlLetters::read, box);
    }

    @Override
    public Optional<StoredRequest> firstListener(String box, Set<String> exceptUids) {
        return first(
                SqlStore.SELECT_REQUEST + "JOIN harness_runs r ON r.uid = q.run WHERE q.box = ?"
                        + " AND q.run <> ?".repeat(exceptUids.size())
                        + " AND (r.owner IS NOT NULL OR r.due_at IS NOT NULL) ORDER BY q.since LIMIT 1",
                SqlStore::request,
                Stream.concat(Stream.of(box), exceptUids.stream()).toArray());
    }

    @Override
    public boolean deliver(String letterId, Mail mail) {
        return database.transaction(sql -> {
            // The run before the letter, which is the order in which deleting a run locks them.
            sql.query(
                    "SELECT 1 FROM harness_runs WHERE uid = ?" + database.locking("FOR UPDATE"),
                    row -> true,
                    mail.uid());
            if (sql.query(
                                    "SELECT 1 FROM harness_letters WHERE id = ? AND taker IS NULL"
                                            + database.locking("FOR UPDATE"),
                                    row -> true,
                                    letterId)
                            .isEmpty()
                    || !SqlStore.post(database, sql, mail)) {
                return false;
            }
            sql.update(TAKE, mail.uid(), letterId);
            sql.update(
                    "DELETE FROM harness_letters WHERE id = ? AND NOT EXISTS (SELECT 1 FROM harness_runs WHERE uid = sender)",
                    letterId);
            return true;
        });
    }

    @Override
    public void withdrawLetter(String id) {
        database.write(sql -> sql.update(TAKE, StoredLetter.WITHDRAWN, id));
    }

    private <T> Optional<T> first(String query, Sql.Row<T> reader, Object... parameters) {
        return database.read(sql -> sql.query(query, reader, parameters)).stream()
                .findFirst();
    }

    private static StoredLetter read(ResultSet row) throws SQLException {
        return new StoredLetter(
                row.getString(1),
                row.getString(2),
                row.getString(3),
                row.getString(4),
                row.getBoolean(5),
                row.getBytes(6),
                row.getString(7));
    }
}
