package dev.agentharness.console;

import dev.agentharness.core.Caller;
import dev.agentharness.core.Effect;
import dev.agentharness.core.stats.Figure;
import dev.agentharness.core.stats.FigureFilter;
import dev.agentharness.graph.GraphFlow;
import dev.agentharness.llm.EndpointHealth;
import dev.agentharness.llm.ModelRouter;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** What the program has, and how it has fared: flows, skills, models and figures. */
record OverviewRoutes(Catalog catalog, List<ModelRouter> routers) {
    record Session(Caller caller, boolean allTenants, boolean readOnly, boolean lessons, boolean values) {}

    record FlowInfo(String name, boolean graph, JsonNode inputSchema) {}

    record Flows(List<FlowInfo> items) {}

    record SkillInfo(
            String name,
            String description,
            Effect effect,
            String version,
            Set<String> roles,
            boolean alwaysNeedsApproval,
            JsonNode inputSchema,
            JsonNode outputSchema) {}

    record Skills(List<SkillInfo> items) {}

    record Models(List<EndpointHealth> items) {}

    record Totals(List<Figure> items) {}

    static Route session(boolean readOnly, boolean lessons, boolean values) {
        return Route.of(
                "GET /api/session",
                "Says who you are and what this console offers",
                Session.class,
                call -> new Session(call.access.caller(), call.access.allTenants(), readOnly, lessons, values));
    }

    List<Route> routes() {
        return List.of(
                Route.of(
                        "GET /api/flows",
                        "Lists the flows that can be started",
                        Flows.class,
                        call -> new Flows(catalog.flows().values().stream()
                                .map(flow -> new FlowInfo(
                                        flow.name(),
                                        flow instanceof GraphFlow,
                                        flow.inputType().schema().tree()))
                                .toList())),
                Route.of(
                        "GET /api/skills",
                        "Lists skills",
                        Skills.class,
                        call -> new Skills(catalog.skills().stream()
                                .filter(skill ->
                                        call.access.allTenants() || skill.spec().allows(call.caller()))
                                .map(OverviewRoutes::describe)
                                .toList())),
                Route.of(
                        "GET /api/models",
                        "Gives each model's health",
                        Models.class,
                        call -> new Models(routers.stream()
                                .flatMap(router -> router.health().stream())
                                // Counts and errors come from every tenant's calls.
                                .map(health -> call.access.allTenants()
                                        ? health
                                        : new EndpointHealth(health.model(), health.state(), 0, 0, 0, ""))
                                .toList())),
                Route.of(
                        "GET /api/figures?tenant&flow&from&before",
                        "Adds up past runs, by default those of the last seven days",
                        Totals.class,
                        this::figures));
    }

    private static SkillInfo describe(Skill<?, ?> skill) {
        SkillSpec spec = skill.spec();
        return new SkillInfo(
                spec.name(),
                spec.description(),
                spec.effect(),
                spec.version(),
                spec.roles(),
                spec.alwaysNeedsApproval(),
                skill.inputSchema().tree(),
                skill.outputSchema().tree());
    }

    private Totals figures(Call call) {
        FigureFilter since =
                FigureFilter.since(call.time("from").orElse(Instant.now().minus(Duration.ofDays(7))));
        return new Totals(catalog.runtime
                .figures(new FigureFilter(
                        since.from(),
                        call.time("before").orElse(since.before()),
                        call.tenantFilter().orElse(null),
                        call.text("flow").orElse(null)))
                .all());
    }
}
