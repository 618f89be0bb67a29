package dev.agentharness.examples.helpdesk;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.agentharness.core.Effect;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillSpec;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.NotNull;
import java.net.URI;
import java.util.List;

/** The help desk's eight skills. Each write hands its idempotency key downstream, so a retry or a crash repeats nothing. */
public final class HelpDeskSkills {
    /** The role that a requester needs. */
    public static final String EMPLOYEE = "employee";

    record Account(
            @NotBlank @JsonPropertyDescription("The account's name")
            String user) {}

    record Check(boolean verified) {}

    record NewTicket(
            @NotBlank String user,

            @NotBlank @JsonPropertyDescription("The problem")
            String summary) {}

    record TicketNumber(
            @NotNull @jakarta.validation.constraints.Pattern(regexp = "IT-\\d+")
            String ticket) {}

    record Sla(int hours) {}

    record Comment(@NotBlank String ticket, @NotBlank String text) {}

    record Notice(@NotBlank String user, @NotBlank String text) {}

    record Created(String id) {}

    final SearchKnowledgeBase search = new SearchKnowledgeBase();
    final ScoreAnswer score = new ScoreAnswer();
    final Skill<Account, Check> verify;
    final Skill<NewTicket, Created> create;
    final Skill<TicketNumber, Sla> sla;
    final Skill<Account, Created> reset;
    final Skill<Comment, Created> comment;
    final Skill<Notice, Created> notify;

    public HelpDeskSkills(URI ticketService) {
        TicketClient client = new TicketClient(ticketService);
        verify = Skill.of(
                spec("sso_verify", "Checks that an account is active and is the caller's own", Effect.READ_ONLY),
                Account.class,
                Check.class,
                (in, context) -> in.user().equals(context.caller().user())
                        ? client.get("accounts", in.user(), Check.class)
                        : new Check(false));
        sla = Skill.of(
                spec("sla_query", "Says how soon a ticket will be answered", Effect.READ_ONLY),
                TicketNumber.class,
                Sla.class,
                (in, context) -> client.get("sla", in.ticket(), Sla.class));
        create = write(
                client,
                spec("ticket_create", "Opens a ticket for the IT team", Effect.IDEMPOTENT),
                NewTicket.class,
                "tickets");
        comment = write(
                client,
                spec("ticket_comment", "Adds a comment to a ticket", Effect.IDEMPOTENT),
                Comment.class,
                "comments");
        notify = write(
                client, spec("notify_user", "Sends the user a message", Effect.IDEMPOTENT), Notice.class, "notices");
        reset = write(
                client,
                spec("password_reset", "Sends a link that resets a password", Effect.IDEMPOTENT)
                        .withApproval(),
                Account.class,
                "resets");
    }

    public List<Skill<?, ?>> all() {
        return List.of(search, verify, create, sla, reset, score, notify, comment);
    }

    static SkillSpec spec(String name, String description, Effect effect) {
        return SkillSpec.of(name, description, effect).withRoles(EMPLOYEE);
    }

    private static <I> Skill<I, Created> write(TicketClient client, SkillSpec spec, Class<I> input, String collection) {
        return Skill.of(
                spec,
                input,
                Created.class,
                (in, context) -> client.post(collection, in, context.idempotencyKey(), Created.class));
    }
}
