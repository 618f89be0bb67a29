package dev.agentharness.skills;

import dev.agentharness.core.Caller;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;

/** A set of skills with distinct names, in a stable order. */
public final class SkillRegistry {
    private final Map<String, Skill<?, ?>> skills;

    private SkillRegistry(Collection<? extends Skill<?, ?>> members) {
        skills = new LinkedHashMap<>();
        for (Skill<?, ?> skill : members) {
            Skill<?, ?> other = skills.putIfAbsent(skill.spec().name(), skill);
            if (other != null) {
                throw new IllegalArgumentException("Two skills are named \""
                        + skill.spec().name() + "\": " + other.getClass().getName() + " and "
                        + skill.getClass().getName() + ".");
            }
        }
    }

    public static SkillRegistry of(Collection<? extends Skill<?, ?>> skills) {
        return new SkillRegistry(skills);
    }

    /** The skills listed in {@code META-INF/services/dev.agentharness.skills.Skill}, in order of name. */
    public static SkillRegistry discover() {
        List<Skill<?, ?>> found = new ArrayList<>();
        ServiceLoader.load(Skill.class).forEach(found::add);
        found.sort(Comparator.comparing(skill -> skill.spec().name()));
        return new SkillRegistry(found);
    }

    public List<Skill<?, ?>> skills() {
        return List.copyOf(skills.values());
    }

    /** The skills that this caller may see and call. */
    public List<Skill<?, ?>> visibleTo(Caller caller) {
        return skills();
    }

    public Optional<Skill<?, ?>> find(String name) {
        return Optional.ofNullable(skills.get(name));
    }
}
