package dev.agentharness.skills;

import dev.agentharness.core.Caller;
import dev.agentharness.core.Effect;
import dev.agentharness.core.RunContext;
import dev.agentharness.core.Step;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Skills with distinct names, in a stable order. Thread-safe. A change applies to the runs that start after it. */
public final class SkillRegistry {
    /** One line of the start-up report: the skill that loaded from a source, or else the problem. */
    public record Finding(String source, Optional<String> skill, Optional<String> problem) {
        @Override
        public String toString() {
            return source + ": " + problem.orElseGet(() -> "loaded " + skill.orElse(""));
        }
    }

    private final List<Finding> report;

    /** Kept for the runs that began with them. */
    private final Map<String, Skill<?, ?>> removed = new ConcurrentHashMap<>();

    private final Map<String, Integer> replacements = new ConcurrentHashMap<>();

    private volatile Map<String, Skill<?, ?>> skills = Map.of();

    SkillRegistry(Collection<? extends Skill<?, ?>> members, List<Finding> report) {
        this.report = List.copyOf(report);
        addAll(members);
    }

    public static SkillRegistry of(Collection<? extends Skill<?, ?>> skills) {
        return new SkillRegistry(skills, List.of());
    }

    /**
     * As {@link #discover(ClassLoader)}, with the class loader of the code that calls this. The thread's own loader is
     * not used: on a pool's thread inside a packaged application it sees none of the application.
     */
    public static SkillRegistry discover() {
        return discover(StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
                .getCallerClass()
                .getClassLoader());
    }

    /**
     * Loads the classes listed in {@code META-INF/services/dev.agentharness.skills.Skill}, in order of skill name. One
     * that cannot be loaded is logged and is in the {@link #report()}, and does not hide the others.
     *
     * @throws IllegalArgumentException if two have one name
     */
    public static SkillRegistry discover(ClassLoader loader) {
        return new Discovery().load(loader);
    }

    /** As {@link #discover(ClassLoader)}, and from the jars in a folder, which run with the application's full rights. */
    public static SkillRegistry discover(ClassLoader loader, Path jarFolder) {
        return new Discovery().load(loader, jarFolder);
    }

    /** What discovery loaded, and why anything else did not load. */
    public List<Finding> report() {
        return report;
    }

    public SkillRegistry add(Skill<?, ?> skill) {
        return addAll(List.of(skill));
    }

    /** Adds all or, if a name is taken, none. */
    public synchronized SkillRegistry addAll(Collection<? extends Skill<?, ?>> more) {
        Map<String, Skill<?, ?>> next = new LinkedHashMap<>(skills);
        for (Skill<?, ?> skill : more) {
            Skill<?, ?> other = next.putIfAbsent(skill.spec().name(), skill);
            if (other != null) {
                throw new IllegalArgumentException("Two skills are named \""
                        + skill.spec().name() + "\": " + other.getClass().getName() + " and "
                        + skill.getClass().getName() + ".");
            }
        }
        skills = next;
        return this;
    }

    /** Runs that began with the skill keep it for as long as this process lives. Returns whether it was here. */
    public synchronized boolean remove(String name) {
        Map<String, Skill<?, ?>> next = new LinkedHashMap<>(skills);
        Skill<?, ?> skill = next.remove(name);
        if (skill != null) {
            removed.put(id(skill), skill);
            replacements.merge(name, 1, Integer::sum);
            skills = next;
        }
        return skill != null;
    }

    /** A new registry of the present skills and their fallbacks, each inside these interceptors. */
    public SkillRegistry with(SkillInterceptor... outer) {
        return new SkillRegistry(
                skills().stream()
                        .map(skill -> intercepted(skill, List.of(outer)))
                        .toList(),
                report);
    }

    private static <I, O> Skill<I, O> intercepted(Skill<I, O> skill, List<SkillInterceptor> outer) {
        AdaptedSkill<I, O> own = AdaptedSkill.of(skill).intercepted(outer);
        return new AdaptedSkill<>(
                skill,
                own.spec(),
                own.approval(),
                own.interceptors(),
                own.fallback().map(next -> intercepted(next, outer)));
    }

    public List<Skill<?, ?>> skills() {
        return List.copyOf(skills.values());
    }

    /** The skills that this caller may see and call. */
    public List<Skill<?, ?>> visibleTo(Caller caller) {
        return skills.values().stream()
                .filter(skill -> skill.spec().allows(caller))
                .toList();
    }

    public Optional<Skill<?, ?>> find(String name) {
        return Optional.ofNullable(skills.get(name));
    }

    /** The skills of one run: those that are here when it first calls this, recorded as a step of the given name. */
    public List<Skill<?, ?>> pinnedFor(RunContext run, String name) {
        if (run.isReplaying() && !run.isRecorded(name)) {
            return skills();
        }
        String[] ids = run.step(Step.of(name, Effect.READ_ONLY, String[].class).label("skills"), step -> ids());
        return Stream.of(ids).flatMap(id -> resolve(id).stream()).toList();
    }

    /** The same version if this process has it, and else today's. */
    private synchronized Optional<Skill<?, ?>> resolve(String id) {
        Optional<Skill<?, ?>> current = find(id.substring(0, id.indexOf(' ')));
        return current.filter(skill -> id(skill).equals(id))
                .or(() -> Optional.ofNullable(removed.get(id)))
                .or(() -> current);
    }

    private synchronized String[] ids() {
        return skills.values().stream().map(this::id).toArray(String[]::new);
    }

    /** A skill that replaces another need not have another version. */
    private String id(Skill<?, ?> skill) {
        return skill.spec().name() + " " + skill.spec().version() + " "
                + replacements.getOrDefault(skill.spec().name(), 0);
    }
}
