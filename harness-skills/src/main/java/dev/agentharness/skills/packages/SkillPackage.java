package dev.agentharness.skills.packages;

import dev.agentharness.skills.sandbox.Sandbox;
import java.io.File;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** One Agent Skill: a folder with a {@code SKILL.md}, and perhaps a {@code skill.yaml} and other files. */
public final class SkillPackage {
    static final String FILE = "SKILL.md";
    static final String NAME = "(?=.{1,64}$)[a-z0-9]+(-[a-z0-9]+)*";

    private static final int MAX_TEXT_BYTES = 1 << 20;
    private static final Pattern FRONT_MATTER =
            Pattern.compile("(\\s*---[ \t]*\n.*?)^---[ \t]*$\n?(.*)", Pattern.DOTALL | Pattern.MULTILINE);

    final Manifest manifest;
    private final Path root;
    private final String name;
    private final String description;
    private final ObjectNode frontMatter;

    private SkillPackage(Path root, String folderName) throws IOException {
        this.root = root;
        YamlMap yaml = new YamlMap(root.resolve(FILE), split().group(1));
        this.name = yaml.text("name", NAME, "1 to 64 lower-case letters, digits and single hyphens")
                .orElseThrow(() -> yaml.mistake("name", "is missing"));
        if (!name.equals(folderName)) {
            throw yaml.mistake("name", "must be the same as the folder's name, " + folderName);
        }
        this.description = yaml.text("description").orElseThrow(() -> yaml.mistake("description", "is missing"));
        this.frontMatter = yaml.values();
        this.manifest = Manifest.read(root, Files.exists(root.resolve(Manifest.FILE)) ? readFile(Manifest.FILE) : "");
    }

    /**
     * Reads a package's description and manifest, and runs none of its code.
     *
     * @throws PackageException naming the first mistake
     */
    public static SkillPackage load(Path folder) {
        try {
            return new SkillPackage(
                    folder.toRealPath(),
                    String.valueOf(folder.toAbsolutePath().normalize().getFileName()));
        } catch (IOException e) {
            throw new PackageException(folder, "cannot be read: " + e);
        }
    }

    public String name() {
        return name;
    }

    public String description() {
        return description;
    }

    public Optional<String> version() {
        return manifest.version();
    }

    /** All the keys at the top of {@code SKILL.md}. */
    public ObjectNode frontMatter() {
        return frontMatter.deepCopy();
    }

    /** The instructions, read from the disk now. */
    public String body() throws IOException {
        return split().group(2);
    }

    /** The paths of its files, without hidden ones and without links that leave it. */
    public List<String> files() throws IOException {
        try (Stream<Path> files = Files.walk(root)) {
            return files.map(file -> slashed(root.relativize(file)))
                    .filter(path -> inside(root, path).isPresent())
                    .sorted()
                    .toList();
        }
    }

    /** One of its text files, of up to 1 MiB. */
    public String readFile(String path) throws IOException {
        Path file = inside(root, path).orElseThrow(() -> new PackageException(root, "has no file " + path));
        if (Files.size(file) > MAX_TEXT_BYTES) {
            throw new PackageException(file, "is over the limit of " + MAX_TEXT_BYTES + " bytes");
        }
        try {
            return Files.readString(file).replaceFirst("^\uFEFF", "").replaceAll("\r\n?", "\n");
        } catch (CharacterCodingException e) {
            throw new PackageException(file, "is not UTF-8 text");
        }
    }

    /**
     * Runs the manifest's smoke command, if it has one.
     *
     * @throws PackageException with the command's errors, if it fails
     */
    public void smokeTest(Sandbox sandbox) throws IOException, InterruptedException {
        Sandbox.Outcome outcome = manifest.smoke().isEmpty()
                ? null
                : sandbox.run(new Sandbox.Job(manifest.smoke(), root, "", Map.of(), manifest.timeout()));
        if (outcome != null && !outcome.succeeded()) {
            throw new PackageException(
                    Path.of(name, Manifest.FILE), "the smoke command " + ScriptSkill.describe(outcome));
        }
    }

    Path root() {
        return root;
    }

    private Matcher split() throws IOException {
        Matcher parts = FRONT_MATTER.matcher(readFile(FILE));
        if (!parts.matches()) {
            throw new PackageException(root.resolve(FILE), 1, "must start with YAML between two lines of ---");
        }
        return parts;
    }

    /** The real file, if the path leads to one inside {@code root} after every link is followed. Hidden files, such as .env, do not count. */
    static Optional<Path> inside(Path root, String path) {
        try {
            return Optional.of(root.resolve(path).toRealPath())
                    .filter(file -> file.startsWith(root)
                            && Files.isRegularFile(file)
                            && !("/" + slashed(root.relativize(file))).contains("/."));
        } catch (IOException | InvalidPathException absent) {
            return Optional.empty();
        }
    }

    static String slashed(Path relative) {
        return relative.toString().replace(File.separatorChar, '/');
    }
}
