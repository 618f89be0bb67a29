package dev.agentharness.console;

import dev.agentharness.core.Effect;
import dev.agentharness.core.json.Sensitive;
import dev.agentharness.graph.Graph;
import jakarta.validation.constraints.NotBlank;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;

/** A graph with a question and a write, for the tests to steer. */
final class Shop {
    record Order(
            @NotBlank String item,
            int total,
            boolean approved,
            @Sensitive String card) {}

    final AtomicBoolean chargeBreaks = new AtomicBoolean();

    final Graph<Order> graph = Graph.builder("orders", Order.class)
            .node("price", (order, run) -> new Order(order.item(), 10, false, order.card() + "!"))
            .person(
                    "approve",
                    order -> order,
                    Boolean.class,
                    Duration.ofDays(1),
                    (order, yes) -> new Order(order.item(), order.total(), yes, order.card()))
            .node(
                    "charge",
                    (order, run) -> new Order(
                            order.item(),
                            run.step("pay", Effect.AT_MOST_ONCE, Integer.class, step -> {
                                if (chargeBreaks.get()) {
                                    throw new IOException("The line went dead");
                                }
                                return order.total();
                            }),
                            true,
                            order.card()))
            .edge(Graph.START, "price")
            .edge("price", "approve")
            .branch("approve", order -> order.approved() ? "charge" : Graph.END, "charge", Graph.END)
            .edge("charge", Graph.END)
            .build();

    static String order(String id) {
        return "{'flow':'orders','id':'" + id
                + "','input':{'item':'desk','total':0,'approved':false,'card':'4111-secret'}}";
    }
}
