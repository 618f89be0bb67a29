package dev.agentharness.memory;

import dev.agentharness.core.Caller;
import java.nio.file.Path;

/** Stores entries and prints their ids until it is killed. */
final class Remembering {
    private Remembering() {}

    public static void main(String[] args) {
        LongTermMemory memory = (args[0].startsWith("jdbc:")
                        ? LongTermMemory.postgres(Postgres.pool(args[0]))
                        : LongTermMemory.lucene(Path.of(args[0])))
                .open();
        for (int i = 0; i < 900; i++) {
            System.out.println(memory.remember(Caller.of("acme", "ann"), Lesson.of("note", "Number " + i))
                    .id());
        }
    }
}
