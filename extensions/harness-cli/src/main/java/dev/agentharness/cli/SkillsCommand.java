package dev.agentharness.cli;

import dev.agentharness.core.json.Json;
import dev.agentharness.skills.SkillRegistry;
import dev.agentharness.skills.packages.Bundles;
import dev.agentharness.skills.packages.SkillPackage;
import dev.agentharness.skills.sandbox.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "skills",
        description = "Checks, packs and installs skills.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {SkillsCommand.CheckFolder.class, SkillsCommand.Pack.class, SkillsCommand.Install.class})
final class SkillsCommand {
    @Command(
            name = "check",
            description = "Lists what a folder of skills holds, and its problems. Loads jars, and runs no script.")
    static final class CheckFolder extends Subcommand {
        @Parameters(paramLabel = "DIR", description = "A folder as for --skills, or one package.")
        Path folder = Path.of("");

        @Option(names = "--json", description = "Prints the skills, packages and problems as JSON.")
        boolean json;

        @Override
        public Integer call() {
            SkillFolder.Contents contents = Files.exists(folder.resolve("SKILL.md"))
                    ? new SkillFolder.Contents(
                            SkillRegistry.of(List.of()), List.of(SkillPackage.load(folder)), List.of())
                    : SkillFolder.read(folder);
            List<String> skills = contents.registry().skills().stream()
                    .map(skill -> skill.spec().name())
                    .toList();
            List<String> packages =
                    contents.packages().stream().map(SkillPackage::name).toList();
            List<String> problems = skills.isEmpty()
                            && packages.isEmpty()
                            && contents.problems().isEmpty()
                    ? List.of(folder + ": holds no skill jar and no package")
                    : contents.problems();
            if (json) {
                terminal()
                        .json(Json.object()
                                .set("skills", Json.tree(skills))
                                .set("packages", Json.tree(packages))
                                .set("problems", Json.tree(problems)));
            } else {
                packages.forEach(name -> terminal().line("package " + name));
                skills.forEach(name -> terminal().line("skill " + name));
            }
            problems.forEach(terminal()::note);
            return problems.isEmpty() ? Exit.OK : Exit.FAILED;
        }
    }

    @Command(name = "pack", description = "Writes a package as NAME-VERSION.zip, and prints its path.")
    static final class Pack extends Subcommand {
        @Parameters(paramLabel = "PACKAGE", description = "A folder with a SKILL.md.")
        Path folder = Path.of("");

        @Option(names = "--into", paramLabel = "DIR", description = "Where to write it; by default here.")
        Path into = Path.of(".");

        @Override
        public Integer call() throws IOException {
            if (into.toAbsolutePath()
                    .normalize()
                    .startsWith(folder.toAbsolutePath().normalize())) {
                throw new CommandException(
                        "A bundle inside its package would be packed into the next one. Name another folder with --into.");
            }
            terminal().line(Bundles.pack(folder, into).normalize().toString());
            return Exit.OK;
        }
    }

    @Command(
            name = "install",
            description = "Verifies a bundle, runs its smoke command in the sandbox, and installs it.")
    static final class Install extends Subcommand {
        @Parameters(paramLabel = "BUNDLE", description = "A zip file from \"skills pack\".")
        Path bundle = Path.of("");

        @Option(
                names = {"--into", "--skills"},
                required = true,
                paramLabel = "DIR",
                description = "The folder of skills.")
        Path into = Path.of("");

        @Override
        public Integer call() throws IOException, InterruptedException {
            SkillPackage installed =
                    Bundles.install(bundle, into.toAbsolutePath().normalize(), Sandbox.bubblewrap());
            terminal().line(into.resolve(installed.name()).toString());
            return Exit.OK;
        }
    }
}
