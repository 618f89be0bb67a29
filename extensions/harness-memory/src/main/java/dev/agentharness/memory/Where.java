package dev.agentharness.memory;

import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** A choice of rows, which each index puts in its own query language. */
record Where(List<Condition> conditions) {
    static final Where ALL = new Where(List.of());
    static final String ID = "id";
    static final String TENANT = "tenant";
    static final String OWNER = "owner";
    static final String TOPIC = "topic";
    static final String MODEL = "model";
    static final String EXPIRES = "expires";

    enum Test {
        IS,
        IS_NOT,
        ONE_OF,
        BELOW,
        LATER_THAN,
        NOT_LATER_THAN
    }

    /** The value is an array of text for {@code ONE_OF}, epoch milliseconds for the times, and else text. */
    record Condition(String field, Test test, Object value) {}

    static Where in(MemoryScope scope) {
        Where tenant = ALL.and(TENANT, Test.IS, scope.tenant());
        return scope.user() == null ? tenant : tenant.and(OWNER, Test.IS, scope.user());
    }

    Where liveAt(Instant now) {
        return and(EXPIRES, Test.LATER_THAN, now.toEpochMilli());
    }

    Where oneOf(String field, Stream<String> values) {
        return and(field, Test.ONE_OF, values.toArray(String[]::new));
    }

    Where and(String field, Test test, Object value) {
        return new Where(Stream.concat(conditions.stream(), Stream.of(new Condition(field, test, value)))
                .toList());
    }
}
