package dev.agentharness.loop;

import dev.agentharness.core.error.HarnessException;
import dev.agentharness.llm.ChatReply;
import java.util.Optional;

/** See {@link Strategy#react()}. */
final class ReAct implements Strategy {
    @Override
    public <O> O run(AgentRun<O> agent) {
        StallWatch stalls = new StallWatch();
        while (true) {
            ChatReply reply = agent.turn(true);
            if (reply.calls().isEmpty()) {
                Optional<O> answer = agent.accept(reply);
                if (answer.isPresent()) {
                    return answer.get();
                }
            } else if (stalls.isStalledAfter(agent.execute(reply.calls()))
                    && agent.config.care().stallDetection()
                    && !agent.run().isReplaying()) {
                throw new HarnessException(
                        "STALLED",
                        "Agent \"" + agent.config.name()
                                + "\" keeps making the same calls and getting the same results.");
            }
        }
    }
}
