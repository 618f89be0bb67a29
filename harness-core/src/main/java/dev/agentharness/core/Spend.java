package dev.agentharness.core;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.math.BigDecimal;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a step or a run has used.
 *
 * @param pricedCost the cost of the calls whose price is known, in the unit of the user's price table
 * @param unpricedCalls how many calls have an unknown cost
 */
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
public record Spend(long turns, long inputTokens, long outputTokens, BigDecimal pricedCost, long unpricedCalls) {
    public static final Spend NONE = new Spend(0, 0, 0, BigDecimal.ZERO, 0);

    public Spend {
        pricedCost = requireNonNullElse(pricedCost, BigDecimal.ZERO);
        if (turns < 0 || inputTokens < 0 || outputTokens < 0 || pricedCost.signum() < 0 || unpricedCalls < 0) {
            throw new IllegalArgumentException("Nothing can be spent in negative amounts");
        }
    }

    /** One model call; a null cost is an unknown one. */
    public static Spend ofCall(long inputTokens, long outputTokens, @Nullable BigDecimal cost) {
        return new Spend(0, inputTokens, outputTokens, cost == null ? BigDecimal.ZERO : cost, cost == null ? 1 : 0);
    }

    public long tokens() {
        return inputTokens + outputTokens;
    }

    /** The whole cost; empty if that of any call is unknown. */
    public Optional<BigDecimal> cost() {
        return unpricedCalls == 0 ? Optional.of(pricedCost) : Optional.empty();
    }

    public Spend plus(Spend other) {
        return new Spend(
                turns + other.turns,
                inputTokens + other.inputTokens,
                outputTokens + other.outputTokens,
                pricedCost.add(other.pricedCost),
                unpricedCalls + other.unpricedCalls);
    }
}
