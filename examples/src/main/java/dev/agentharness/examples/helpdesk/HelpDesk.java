package dev.agentharness.examples.helpdesk;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.agentharness.graph.Graph;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.loop.Agent;
import jakarta.validation.constraints.NotNull;
import java.time.Duration;

/** Routes a request, does what it needs, drafts an answer, has a person review a doubtful one, and tells the user. */
public final class HelpDesk {
    private static final double GOOD_ENOUGH = 0.8;

    record Triage(
            @NotNull
            @JsonPropertyDescription(
                    "QUESTION for how-to requests, PASSWORD for a reset, INCIDENT if something is broken")
            Ticket.Intent intent) {}

    /** What a reviewer is shown. */
    record Draft(String request, String draft) {}

    private HelpDesk() {}

    public static Graph<Ticket> graph(ChatModel model, HelpDeskSkills skills) {
        Agent<Triage> classifier = Agent.builder("classifier")
                .instructions("Classify the request to an IT help desk.")
                .model(model)
                .build(Triage.class);
        Agent<String> writer = Agent.builder("writer")
                .instructions(
                        "You answer for the IT help desk. State every fact word for word, add none, and follow the reviewer's notes.")
                .model(model)
                .build();
        return Graph.builder("helpdesk", Ticket.class)
                .node("route", classifier, Ticket::text, (ticket, triage) -> ticket.withIntent(triage.intent()))
                .node(
                        "search",
                        skills.search,
                        ticket -> new SearchKnowledgeBase.Query(ticket.text()),
                        (ticket, found) -> found.isEmpty()
                                ? ticket
                                : ticket.withFact(found.get(0).title() + ": "
                                        + found.get(0).steps()))
                .node(
                        "verify",
                        skills.verify,
                        ticket -> new HelpDeskSkills.Account(ticket.user()),
                        (ticket, check) -> check.verified()
                                ? ticket.withVerified(true)
                                : ticket.withVerified(false).withFact("We could not verify your account."))
                .node(
                        "open",
                        skills.create,
                        ticket -> new HelpDeskSkills.NewTicket(ticket.user(), ticket.text()),
                        (ticket, opened) ->
                                ticket.withNumber(opened.id()).withFact("We opened ticket " + opened.id() + "."))
                .node(
                        "sla",
                        skills.sla,
                        ticket -> new HelpDeskSkills.TicketNumber(ticket.number()),
                        (ticket, sla) -> ticket.withFact("Expect a reply within " + sla.hours() + " hours."))
                .node(
                        "reset",
                        skills.reset,
                        ticket -> new HelpDeskSkills.Account(ticket.user()),
                        (ticket, done) -> ticket.withFact("A link to set a new password is on its way to your phone."))
                .node("draft", writer, Ticket::brief, Ticket::withDraft)
                .node(
                        "score",
                        skills.score,
                        ticket -> new ScoreAnswer.Answer(ticket.text(), ticket.draft(), ticket.facts()),
                        (ticket, scored) -> ticket.withScore(scored.score()))
                .person(
                        "review",
                        ticket -> new Draft(ticket.text(), ticket.draft()),
                        Ticket.Review.class,
                        Duration.ofDays(7),
                        Ticket::withReview)
                .node("refine", writer, Ticket::brief, Ticket::withDraft)
                .node(
                        "notify",
                        skills.notify,
                        ticket -> new HelpDeskSkills.Notice(ticket.user(), ticket.draft()),
                        (ticket, sent) -> ticket)
                .node(
                        "file",
                        skills.comment,
                        ticket -> new HelpDeskSkills.Comment(ticket.number(), ticket.draft()),
                        (ticket, filed) -> ticket)
                .edge(Graph.START, "route")
                .branch(
                        "route",
                        ticket -> ticket.intent() == Ticket.Intent.QUESTION ? "search" : "verify",
                        "search",
                        "verify")
                .branch("search", ticket -> ticket.facts().isEmpty() ? "verify" : "draft", "verify", "draft")
                .branch(
                        "verify",
                        ticket -> !ticket.verified()
                                ? "draft"
                                : ticket.intent() == Ticket.Intent.PASSWORD ? "reset" : "open",
                        "draft",
                        "reset",
                        "open")
                .onError("verify", "draft", (ticket, failure) -> ticket.withFact("We could not verify your account."))
                .edge("open", "sla")
                .edge("sla", "draft")
                .onError("sla", "draft")
                .edge("reset", "draft")
                .onError("reset", "draft", (ticket, failure) -> ticket.withFact("We could not reset your password."))
                .edge("draft", "score")
                .branch("score", ticket -> ticket.score() > GOOD_ENOUGH ? "notify" : "review", "notify", "review")
                .branch("review", ticket -> ticket.approved() ? "notify" : "refine", "notify", "refine")
                .onError("review", "review")
                .edge("refine", "review")
                .branch("notify", ticket -> ticket.number().isEmpty() ? Graph.END : "file", Graph.END, "file")
                .edge("file", Graph.END)
                // A graph this short would never take one by itself.
                .snapshotEvery(2)
                .build();
    }
}
