package dev.agentharness.examples.helpdesk;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.agentharness.core.Effect;
import dev.agentharness.skills.BaseSkill;
import dev.agentharness.skills.SkillContext;
import dev.agentharness.skills.SkillSpec;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Size;
import java.sql.SQLException;

/** Opens a ticket. It hands the idempotency key downstream, so a retry or a crash opens no second one. */
final class OpenTicket extends BaseSkill<OpenTicket.Request, OpenTicket.Opened> {
    record Request(
            @NotBlank @Size(max = 200) @JsonPropertyDescription("The problem, in one line")
            String summary) {}

    record Opened(String ticket) {}

    private final TicketSystem tickets;

    OpenTicket(TicketSystem tickets) {
        super(SkillSpec.of("ticket_create", "Opens a ticket for the IT team", Effect.IDEMPOTENT));
        this.tickets = tickets;
    }

    @Override
    protected Opened doExecute(Request input, SkillContext context) throws SQLException {
        return new Opened(tickets.open(input.summary(), context.idempotencyKey()));
    }
}
