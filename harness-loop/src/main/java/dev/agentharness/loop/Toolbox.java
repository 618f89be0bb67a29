package dev.agentharness.loop;

import dev.agentharness.core.RunContext;
import dev.agentharness.llm.ToolSpec;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillRegistry;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** An agent's skills, and which of them one run gets. Each is turned into a tool, and so encoded, once. */
final class Toolbox {
    /** The skills of one run, and the tools among them that its caller may see. */
    record ForRun(SkillRegistry skills, List<ToolSpec> tools) {}

    private final SkillRegistry fixed;
    private final List<SkillRegistry> live;
    private final Map<Skill<?, ?>, ToolSpec> tools = Collections.synchronizedMap(new WeakHashMap<>());

    /** The same for every run, unless a registry may change or a skill has roles. */
    private final @Nullable ForRun forAll;

    Toolbox(List<Skill<?, ?>> fixed, List<SkillRegistry> live) {
        this.fixed = SkillRegistry.of(fixed);
        this.live = List.copyOf(live);
        List<ToolSpec> all = present().skills().stream().map(this::tool).toList();
        this.forAll = live.isEmpty()
                        && fixed.stream().allMatch(skill -> skill.spec().roles().isEmpty())
                ? new ForRun(this.fixed, all)
                : null;
    }

    /** Every skill that there is now. */
    SkillRegistry present() {
        SkillRegistry all = SkillRegistry.of(fixed.skills());
        live.forEach(registry -> all.addAll(registry.skills()));
        return all;
    }

    ForRun forRun(RunContext run) {
        if (forAll != null) {
            return forAll;
        }
        SkillRegistry skills = SkillRegistry.of(fixed.skills());
        for (int i = 0; i < live.size(); i++) {
            skills.addAll(live.get(i).pinnedFor(run, "skills-" + (i + 1)));
        }
        return new ForRun(
                skills, skills.visibleTo(run.caller()).stream().map(this::tool).toList());
    }

    private ToolSpec tool(Skill<?, ?> skill) {
        return tools.computeIfAbsent(skill, key -> {
            if (List.of(BuiltInSkills.READ_RESULT, BuiltInSkills.SEARCH)
                    .contains(skill.spec().name())) {
                throw new IllegalArgumentException(
                        "The name \"" + skill.spec().name() + "\" is taken by a built-in skill. Give yours another.");
            }
            ObjectNode schema = skill.inputSchema().tree();
            if (!schema.path("type")
                    .asString(schema.has("anyOf") ? "" : "object")
                    .equals("object")) {
                throw new IllegalArgumentException("Skill \"" + skill.spec().name() + "\" takes " + skill.inputType()
                        + ", but models pass a JSON object. Wrap it in a record.");
            }
            return new ToolSpec(skill.spec().name(), skill.spec().description(), skill.inputSchema());
        });
    }

    /** False if a registry may yet gain a write. */
    boolean onlyReads() {
        return live.isEmpty() && fixed.skills().stream().allMatch(Calls::onlyReads);
    }

    Toolbox with(Skill<?, ?> more) {
        return new Toolbox(
                Stream.<Skill<?, ?>>concat(fixed.skills().stream(), Stream.of(more))
                        .toList(),
                live);
    }
}
