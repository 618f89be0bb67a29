package dev.agentharness.examples.helpdesk;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.agentharness.graph.Graph;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.ToolChoice;
import dev.agentharness.loop.Agent;
import dev.agentharness.skills.SkillRegistry;
import jakarta.validation.constraints.NotNull;

/** Classifies a request, then either answers it from the knowledge base or opens a ticket. */
public final class HelpDesk {
    record Triage(
            @NotNull @JsonPropertyDescription("QUESTION for how-to requests, INCIDENT if something is broken")
            Ticket.Intent intent) {}

    private HelpDesk() {}

    public static Graph<Ticket> graph(ChatModel model, TicketSystem tickets) {
        OpenTicket openTicket = new OpenTicket(tickets);
        Agent<Triage> classifier = Agent.builder("classifier")
                .instructions("Classify the request to an IT help desk.")
                .model(model)
                .build(Triage.class);
        Agent<String> adviser = Agent.builder("adviser")
                .instructions(
                        "You are the IT help desk. Answer from the knowledge base. If it has nothing, open a ticket and give its number.")
                .model(model)
                .skills(SkillRegistry.discover())
                .skills(openTicket)
                .build();
        Agent<String> dispatcher = Agent.builder("dispatcher")
                .instructions(
                        "You are the IT help desk. Open one ticket for the incident, then tell the user its number.")
                .model(model)
                .skills(openTicket)
                .firstToolChoice(ToolChoice.REQUIRED)
                .build();
        return Graph.builder("helpdesk", Ticket.class)
                .node("classify", classifier, Ticket::text, (ticket, triage) -> ticket.withIntent(triage.intent()))
                .node("advise", adviser, Ticket::text, Ticket::withAnswer)
                .node("escalate", dispatcher, Ticket::text, Ticket::withAnswer)
                .edge(Graph.START, "classify")
                .branch(
                        "classify",
                        ticket -> ticket.intent() == Ticket.Intent.QUESTION ? "advise" : "escalate",
                        "advise",
                        "escalate")
                .edge("advise", Graph.END)
                .edge("escalate", Graph.END)
                // A graph this short would never take one by itself.
                .snapshotEvery(1)
                .build();
    }
}
