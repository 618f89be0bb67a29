package dev.agentharness.benchmarks.dbos;

import dev.agentharness.benchmarks.common.Contender;
import dev.agentharness.benchmarks.common.Work;
import dev.dbos.transact.DBOS;
import dev.dbos.transact.config.DBOSConfig;
import dev.dbos.transact.workflow.Workflow;
import java.util.ArrayList;
import java.util.List;

/** A workflow of durable steps. It returns a count, so that DBOS does not store the payloads twice. */
public final class Main {
    public interface Chain {
        int run(int steps);
    }

    public record Steps(DBOS dbos) implements Chain {
        @Override
        @Workflow(name = "chain")
        public int run(int steps) {
            List<String> items = new ArrayList<>();
            for (int i = 0; i < steps; i++) {
                items.add(dbos.runStep(() -> Work.payload(items.size()), "append"));
            }
            Work.expectChain(steps, items);
            return items.size();
        }
    }

    private Main() {}

    public static void main(String[] args) throws Exception {
        DBOS dbos = new DBOS(DBOSConfig.defaults("benchmark").withDataSource(Work.postgres()));
        Chain chain = dbos.registerProxy(Chain.class, new Steps(dbos));
        dbos.launch();
        Contender.serve(steps -> () -> Work.expect(steps, chain.run(steps)));
    }
}
