package dev.agentharness.console;

import dev.agentharness.core.Page;
import dev.agentharness.memory.StructuredMemory;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Structured memory, which is optional too. */
record ValueRoutes(StructuredMemory memory) {
    record Values(
            List<StructuredMemory.Value> items, @Nullable String next) {}

    List<Route> routes() {
        return List.of(
                Route.of(
                        "GET /api/memory/values?tenant&user&after&limit",
                        "Lists remembered values",
                        Values.class,
                        call -> {
                            Page<StructuredMemory.Value> page = memory.list(
                                    LessonRoutes.scope(call), call.text("after").orElse(null), call.limit());
                            return new Values(page.items(), page.next().orElse(null));
                        }),
                Route.of(
                        "DELETE /api/memory/values/{key}?tenant&user",
                        "Erases a user's value, or with no user the shared one",
                        LessonRoutes.Erased.class,
                        call -> new LessonRoutes.Erased(
                                memory.erase(LessonRoutes.scope(call), call.required("key")) ? 1 : 0)),
                Route.of(
                        "DELETE /api/memory/values?tenant&user",
                        "Erases all the values of the user, who must be named",
                        LessonRoutes.Erased.class,
                        call -> new LessonRoutes.Erased(memory.erase(LessonRoutes.userScope(call)))));
    }
}
