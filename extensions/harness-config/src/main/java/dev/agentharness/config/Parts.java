package dev.agentharness.config;

import dev.agentharness.core.Flow;
import dev.agentharness.loop.Guard;
import dev.agentharness.skills.Skill;
import java.util.Map;

/** What Java hands to a file, by name. */
record Parts(Map<String, Skill<?, ?>> skills, Map<String, Flow<?, ?>> flows, Map<String, Guard> guards, Models models) {
    Skill<?, ?> skill(Element name) {
        return name.lookUp("skill", skills);
    }
}
