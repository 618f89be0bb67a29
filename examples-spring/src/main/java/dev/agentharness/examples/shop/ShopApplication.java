package dev.agentharness.examples.shop;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.Effect;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.loop.Agent;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillRegistry;
import dev.agentharness.skills.SkillSpec;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Positive;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.security.core.context.SecurityContextHolder;

/** The shop's agent and its one skill. */
@SpringBootApplication
public class ShopApplication {
    record Refund(@NotBlank String order, @Positive int cents) {}

    public static void main(String[] args) {
        SpringApplication.run(ShopApplication.class, args);
    }

    @Bean
    Skill<Refund, String> refund(JdbcClient jdbc) {
        SkillSpec spec = SkillSpec.of("refund", "Refunds an order", Effect.AT_MOST_ONCE);
        return Skill.of(spec.withApproval(), Refund.class, String.class, (refund, context) -> {
            jdbc.sql("INSERT INTO refunds (order_id, cents, customer) VALUES (?, ?, ?)")
                    .params(refund.order(), refund.cents(), signedInUser())
                    .update();
            return "Refunded";
        });
    }

    @Bean
    Agent<String> assistant(ChatModel model, SkillRegistry skills) {
        return Agent.builder("assistant")
                .instructions("You help the customers of a shop.")
                .model(model)
                .skills(skills)
                .build();
    }

    private static String signedInUser() {
        return requireNonNull(SecurityContextHolder.getContext().getAuthentication())
                .getName();
    }
}
