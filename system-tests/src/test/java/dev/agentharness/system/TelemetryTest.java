package dev.agentharness.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.Caller;
import dev.agentharness.core.Effect;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.core.telemetry.Conventions;
import dev.agentharness.examples.helpdesk.HelpDesk;
import dev.agentharness.examples.helpdesk.HelpDeskSkills;
import dev.agentharness.examples.helpdesk.StandInModel;
import dev.agentharness.examples.helpdesk.Ticket;
import dev.agentharness.examples.helpdesk.TicketService;
import dev.agentharness.graph.Graph;
import dev.agentharness.llm.CallContext;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.ChatReply;
import dev.agentharness.llm.ChatRequest;
import dev.agentharness.llm.ModelException;
import dev.agentharness.llm.ModelRouter;
import dev.agentharness.llm.Price;
import dev.agentharness.llm.Route;
import dev.agentharness.llm.StopReason;
import dev.agentharness.llm.Usage;
import dev.agentharness.loop.Agent;
import dev.agentharness.loop.Checking;
import dev.agentharness.loop.Plan;
import dev.agentharness.loop.Planning;
import dev.agentharness.loop.Strategy;
import dev.agentharness.skills.Approval;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillSpec;
import dev.agentharness.testkit.ScriptedModel;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.metrics.SdkMeterProvider;
import io.opentelemetry.sdk.metrics.data.DoublePointData;
import io.opentelemetry.sdk.metrics.data.HistogramPointData;
import io.opentelemetry.sdk.metrics.data.LongPointData;
import io.opentelemetry.sdk.testing.exporter.InMemoryMetricReader;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TelemetryTest {
    record Key(String key) {}

    private final InMemorySpanExporter spans = InMemorySpanExporter.create();
    private final InMemoryMetricReader metrics = InMemoryMetricReader.create();
    private final OpenTelemetrySdk sdk = OpenTelemetrySdk.builder()
            .setTracerProvider(SdkTracerProvider.builder()
                    .addSpanProcessor(SimpleSpanProcessor.create(spans))
                    .build())
            .setMeterProvider(
                    SdkMeterProvider.builder().registerMetricReader(metrics).build())
            .build();

    @TempDir
    Path folder;

    private HarnessRuntime runtime() {
        return HarnessRuntime.builder()
                .store(RunStore.sqlite(folder.resolve("runs.db")))
                .telemetry(sdk)
                .build();
    }

    /** Children are in the order in which they ended. */
    private String tree(String parent, String indent) {
        return spans.getFinishedSpanItems().stream()
                .filter(span ->
                        span.getParentSpanId().equals(parent) && !span.getName().equals("request"))
                .map(span -> indent + span.getName()
                        + Stream.of(AttributeKey.stringKey("error.type"), Conventions.OUTCOME)
                                .map(span.getAttributes()::get)
                                .filter(note -> note != null && !note.equals("ok"))
                                .findFirst()
                                .map(note -> " [" + note + "]")
                                .orElse("")
                        + "\n" + tree(span.getSpanId(), indent + "  "))
                .collect(Collectors.joining());
    }

    /** The sum over the points that have all these attribute values; for a histogram, of their counts. */
    private double metric(String name, String... values) {
        return metrics.collectAllMetrics().stream()
                .filter(metric -> metric.getName().equals(name))
                .flatMap(metric -> metric.getData().getPoints().stream())
                .filter(point -> point.getAttributes().asMap().values().containsAll(List.of(values)))
                .mapToDouble(point -> point instanceof LongPointData whole
                        ? (double) whole.getValue()
                        : point instanceof DoublePointData real
                                ? real.getValue()
                                : (double) ((HistogramPointData) point).getCount())
                .reduce(Double::sum)
                .orElseThrow();
    }

    private static ChatModel named(String name, ChatModel model) {
        return new ChatModel() {
            @Override
            public ChatReply chat(ChatRequest request, CallContext context) {
                return ChatReply.of(
                        model.chat(request, context).message(), StopReason.COMPLETE, Usage.of(1_000, 0), name);
            }

            @Override
            public String name() {
                return name;
            }
        };
    }

    @Test
    void aHelpDeskRunIsOneTraceAcrossARestartWithNothingTwice() throws Exception {
        ChatModel down = named("main", (request, context) -> {
            throw new ModelException(ModelException.Kind.FALLBACK, "gone");
        });
        ChatModel router = ModelRouter.builder(Route.of(down, named("spare", new StandInModel())))
                .prices(Map.of("spare", Price.perMillion(1, 1)))
                .build();
        Ticket ticket = Ticket.of("ann", "I am locked out");
        RunOptions options = RunOptions.id("t").caller(Caller.of("", "ann", HelpDeskSkills.EMPLOYEE));
        Span request = sdk.getTracer("web").spanBuilder("request").startSpan();
        try (TicketService service = new TicketService(folder.resolve("tickets.db"))) {
            Graph<Ticket> desk = HelpDesk.graph(router, new HelpDeskSkills(service.address()));
            try (HarnessRuntime runtime = runtime()) {
                runtime.run(desk, ticket, options);
                assertThat(metric("harness.runs.waiting")).isEqualTo(1);
            }
            try (HarnessRuntime runtime = runtime();
                    var unused = request.makeCurrent()) {
                runtime.answer(runtime.handle("t").pending().get(0).id(), Approval.approve(), "lead");
                runtime.run(desk, ticket, options).output();
                assertThat(metric("harness.runs.waiting")).isZero();
                assertThat(metric("harness.breaker.open", "model:spare")).isZero();
            }
        }
        assertThat(tree(Span.getInvalid().getSpanContext().getSpanId(), "")).isEqualTo("""
                run helpdesk
                  invoke_workflow helpdesk [waiting]
                    node route
                      invoke_workflow classifier
                        invoke_agent classifier
                          turn
                            chat main [MODEL_FALLBACK]
                            chat spare
                    node verify
                      execute_tool sso_verify
                    node reset [waiting]
                  invoke_workflow helpdesk
                    node reset
                      execute_tool password_reset
                    node draft
                      invoke_workflow writer
                        invoke_agent writer
                          turn
                            chat main [MODEL_FALLBACK]
                            chat spare
                    node score
                      execute_tool answer_score
                    node notify
                      execute_tool notify_user
                """);
        assertThat(spans.getFinishedSpanItems().stream()
                        .map(SpanData::getTraceId)
                        .distinct())
                .hasSize(1);
        assertThat(spans.getFinishedSpanItems())
                .filteredOn(span -> span.getName().equals("chat spare"))
                .extracting(span -> span.getAttributes().get(Conventions.INPUT_TOKENS))
                .containsExactly(1_000L, 1_000L);
        assertThat(spans.getFinishedSpanItems().toString()).doesNotContain("locked out", "new password");
        assertThat(List.of(
                        metric("harness.runs", "waiting"),
                        metric("harness.runs", "completed"),
                        metric("harness.run.duration"),
                        metric("harness.skill.duration", "ok"),
                        metric("harness.model.fallbacks", "spare"),
                        metric("harness.cost", "helpdesk"),
                        metric("gen_ai.client.token.usage", "input"),
                        metric("gen_ai.client.operation.duration", "MODEL_FALLBACK")))
                .containsExactly(1.0, 1.0, 1.0, 4.0, 2.0, 0.002, 2.0, 2.0);
    }

    @Test
    void thePhasesOfPdcaAreNotEmittedAgainOnReplay() {
        Skill<Key, String> look = Skill.of(
                SkillSpec.of("look", "Looks", Effect.READ_ONLY).withApproval(),
                Key.class,
                String.class,
                (in, context) -> "seen");
        Agent<String> agent = Agent.builder("planner")
                .skills(look)
                .strategy(Strategy.pdca(Planning.defaults(), Checking.defaults()))
                .model(ScriptedModel.of(
                        ScriptedModel.json(Plan.of(Plan.Task.of("t", "Look", "look", "{\"key\":\"k\"}"))),
                        ScriptedModel.json(new Checking.Report(Checking.Verdict.PASS, 1, null, null, null)),
                        ScriptedModel.text("Done")))
                .build();
        try (HarnessRuntime runtime = runtime()) {
            runtime.run(agent, "Go", RunOptions.id("p"));
            runtime.answer(runtime.handle("p").pending().get(0).id(), Approval.approve(), "lead");
            runtime.run(agent, "Go", RunOptions.id("p")).output();
        }
        assertThat(tree(Span.getInvalid().getSpanContext().getSpanId(), "")).isEqualTo("""
                run planner
                  invoke_workflow planner [waiting]
                    invoke_agent planner
                      plan
                        turn
                          chat scripted
                  invoke_workflow planner
                    invoke_agent planner
                      do
                        execute_tool look
                      check
                        rules
                        turn
                          chat scripted
                      act
                      turn
                        chat scripted
                """);
    }
}
