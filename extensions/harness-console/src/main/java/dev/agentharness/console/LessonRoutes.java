package dev.agentharness.console;

import dev.agentharness.core.Page;
import dev.agentharness.memory.LongTermMemory;
import dev.agentharness.memory.Match;
import dev.agentharness.memory.MemoryEntry;
import dev.agentharness.memory.MemoryScope;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Long-term memory. Nothing else names this class's dependency, which is optional. */
record LessonRoutes(LongTermMemory memory) {
    record Lessons(List<MemoryEntry> items, @Nullable String next) {}

    record Erased(int erased) {}

    List<Route> routes() {
        return List.of(
                Route.of(
                        "GET /api/memory/lessons?tenant&user&query&after&limit",
                        "Lists lessons, or searches them, best first",
                        Lessons.class,
                        call -> {
                            if (call.text("query").isPresent()) {
                                return new Lessons(
                                        memory.search(scope(call), call.required("query"), call.limit()).stream()
                                                .map(Match::entry)
                                                .toList(),
                                        null);
                            }
                            Page<MemoryEntry> page =
                                    memory.list(scope(call), call.text("after").orElse(null), call.limit());
                            return new Lessons(page.items(), page.next().orElse(null));
                        }),
                Route.of(
                        "DELETE /api/memory/lessons/{id}?tenant",
                        "Erases one lesson",
                        Erased.class,
                        call -> new Erased(memory.erase(scope(call), call.required("id")) ? 1 : 0)),
                Route.of(
                        "DELETE /api/memory/lessons?tenant&user",
                        "Erases all the lessons of the user, who must be named",
                        Erased.class,
                        call -> new Erased(memory.erase(userScope(call)))));
    }

    static MemoryScope scope(Call call) {
        return new MemoryScope(call.tenant(), call.text("user").orElse(null));
    }

    /** A forgotten parameter must not erase a whole tenant. */
    static MemoryScope userScope(Call call) {
        return MemoryScope.user(call.tenant(), call.required("user"));
    }
}
