package dev.agentharness.examples.sales;

import static dev.agentharness.testkit.ScriptedModel.json;
import static dev.agentharness.testkit.ScriptedModel.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.loop.Agent;
import dev.agentharness.loop.Checking;
import dev.agentharness.loop.Plan;
import dev.agentharness.testkit.ScriptedModel;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SalesReportTest {
    @TempDir
    Path folder;

    @Test
    void theCheckRejectsAFirstDraftAndTheSecondIsTheAnswer() throws SQLException {
        Plan plan = new Plan(
                List.of(
                        Plan.Task.of(
                                "totals",
                                "Sum sales by region",
                                "sql",
                                "{\"sql\":\"SELECT region, sum(amount) FROM sales GROUP BY region\"}"),
                        Plan.Task.of("draft", "Write the report from ${totals}", null, null)),
                "draft");
        Checking.Report good = new Checking.Report(Checking.Verdict.PASS, 1, null, null, null);
        Checking.Report wrong = new Checking.Report(
                Checking.Verdict.FAIL, 0.3, List.of("North sold 300, not 280"), null, Checking.Action.REFINE);
        try (ScriptedModel model =
                        ScriptedModel.of(json(plan), text("North 280, South 150."), text("North 300, South 150."));
                ScriptedModel checker = ScriptedModel.of(json(good), json(wrong), json(good));
                HarnessRuntime runtime = HarnessRuntime.open(folder.resolve("runs.db"))) {
            Agent<String> agent =
                    SalesReport.agent(model, checker, SalesReport.createSample(folder.resolve("sales.db")));

            assertThat(runtime.run(agent, "Report sales by region").output()).isEqualTo("North 300, South 150.");
            assertThat(checker.requests().get(1).messages()).asString().contains("[\"North\",300]", "North 280");
            assertThat(model.requests().get(2).messages()).asString().contains("North sold 300, not 280");
        }
    }
}
