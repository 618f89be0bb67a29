package dev.agentharness.skills.packages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentharness.core.Caller;
import dev.agentharness.core.Effect;
import dev.agentharness.core.json.Json;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillContext;
import dev.agentharness.skills.SkillResult;
import dev.agentharness.skills.SkillSpec;
import dev.agentharness.skills.sandbox.Sandbox;
import dev.agentharness.skills.sandbox.SandboxLimits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PackagesTest {
    private static final Sandbox PLAIN = Sandbox.unsafeNoIsolation(SandboxLimits.defaults());
    private static final SkillContext CONTEXT = SkillContext.standalone(Caller.ANONYMOUS);

    @TempDir
    Path folder;

    private Path write(String path, String text) throws IOException {
        Path file = folder.resolve(path);
        Files.createDirectories(file.getParent());
        return Files.writeString(file, text);
    }

    private Path create(String name, String manifest) throws IOException {
        write("skills/" + name + "/SKILL.md", "---\nname: " + name + "\ndescription: Says héllo\n---\nBe kind.\n");
        write("skills/" + name + "/run.sh", "#!/bin/sh\ncat");
        return write("skills/" + name + "/skill.yaml", manifest).getParent();
    }

    private static <I> SkillResult<?> call(Skill<I, ?> skill, String arguments) {
        return skill.execute(skill.inputType().parse(arguments), CONTEXT);
    }

    @Test
    void aModelGetsTheDescriptionThenTheBodyThenFilesAndNothingOutside() throws IOException {
        Path root = create("greet", "");
        write("skills/greet/references/tone.md", "Warm.");
        write("skills/greet/.env", "secret");
        Files.createSymbolicLink(root.resolve("link.txt"), write("outside.txt", "secret"));
        Skill<?, ?> read =
                SkillPackages.load(folder.resolve("skills"), PLAIN).skills().get(0);

        assertThat(read.spec().description()).contains("greet: Says héllo").doesNotContain("Be kind");
        assertThat(call(read, "{\"name\":\"greet\"}").value())
                .isEqualTo("Be kind.\n\n\nIts files: references/tone.md, run.sh, skill.yaml");
        assertThat(call(read, "{\"name\":\"greet\",\"file\":\"references/tone.md\"}")
                        .value())
                .isEqualTo("Warm.");
        for (String path : List.of(
                "../../outside.txt",
                "link.txt",
                ".env",
                folder.resolve("outside.txt").toString(),
                "a\0b")) {
            assertThat(call(
                                    read,
                                    Json.object()
                                            .put("name", "greet")
                                            .put("file", path)
                                            .toString())
                            .errorMessage())
                    .startsWith("greet: has no file");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "x"})
    void anEmojiMayStandAnywhereInALongDescription(String shift) throws IOException {
        String description = shift + "\uD83D\uDE00".repeat(505);
        write("skills/greet/SKILL.md", "---\nname: greet\ndescription: " + description + "\n---\nBe kind.\n");

        assertThat(SkillPackages.load(folder.resolve("skills"), PLAIN)
                        .skills()
                        .get(0)
                        .spec()
                        .description())
                .contains(description);
    }

    @Test
    void aScriptGetsItsArgumentsAsDataWhateverWayTheManifestWasSaved() throws IOException {
        create(
                "greet",
                "\uFEFFversion: 1.10\r\nentry: run.sh\r\ntimeout: 1m\r\nparameters:\r\n  type: object\r\n  required: [who]\r\n");
        Skill<?, ?> script =
                SkillPackages.load(folder.resolve("skills"), PLAIN).skills().get(1);

        assertThat(script.spec())
                .extracting(SkillSpec::version, SkillSpec::effect)
                .containsExactly("1.10", Effect.AT_MOST_ONCE);
        assertThat(call(script, "{\"who\":\"$(touch x) é\"}").value()).hasToString("{\"who\":\"$(touch x) é\"}");
        assertThat(call(script, "{}").errorMessage()).contains("who");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            entri: run.sh                                            | skill.yaml:2: "entri" is not a key
            entry: ../good/run.sh                                    | skill.yaml:2: "entry" names ../good/run.sh
            entry: run.sh~effect: often                              | skill.yaml:3: "effect" must be
            timeout: soon                                            | skill.yaml:2: "timeout" must be
            version: 2                                               | skill.yaml:2: not valid YAML
            a: b: c                                                  | skill.yaml:2: not valid YAML
            entry: run.sh~parameters: {type: object, required: who}  | skill.yaml:3: "parameters" is not a valid JSON Schema
            entry: run.sh~interpreter: no-such-program               | "no-such-program" is not on the PATH
            """)
    void aMistakeIsReportedWithFileAndLineAndHidesNoOtherPackage(String manifest, String problem) throws IOException {
        create("bad", "version: 1\n" + manifest.replace('~', '\n'));
        create("good", "smoke: touch ran");

        SkillPackages loaded = SkillPackages.load(folder.resolve("skills"), PLAIN);

        assertThat(loaded.problems()).singleElement().asString().contains(problem);
        assertThat(loaded.packages()).extracting(SkillPackage::name).contains("good");
        assertThat(folder.resolve("skills/good/ran")).doesNotExist();
    }

    @Test
    void foldersThatAreNoPackagesAreReported() throws IOException {
        write("skills/plain/SKILL.md", "No front matter");
        write("skills/other/SKILL.md", "---\ndescription: x\nname: different\n---\n");
        Files.createSymbolicLink(
                folder.resolve("skills/away"), write("away/SKILL.md", "").getParent());
        Files.createSymbolicLink(folder.resolve("skills/dangling"), folder.resolve("nothing"));

        assertThat(SkillPackages.load(folder.resolve("skills"), PLAIN)
                        .problems()
                        .toString())
                .contains(
                        "SKILL.md:1: must start with YAML",
                        "SKILL.md:3: \"name\" must be the same",
                        "is a link that leaves",
                        "dangling: cannot be read");
        assertThat(SkillPackages.load(folder.resolve("absent"), PLAIN).problems())
                .singleElement()
                .asString()
                .contains("absent");
    }

    @Test
    void aBundleInstallsAndAFailedUpgradeLeavesTheOldVersion() throws Exception {
        Path installed = folder.resolve("installed");
        Path first = Bundles.pack(create("greet", "version: 1.0.0\nsmoke: [sh, -n, run.sh]"), folder);
        assertThat(first)
                .hasFileName("greet-1.0.0.zip")
                .hasSameBinaryContentAs(Bundles.pack(folder.resolve("skills/greet"), folder.resolve("again")));
        SkillPackage old = Bundles.install(first, installed, PLAIN);

        Path broken =
                Bundles.pack(create("greet", "version: 2.0.0\nsmoke: echo No module named x >&2; exit 1"), folder);
        assertThatThrownBy(() -> Bundles.install(broken, installed, PLAIN)).hasMessageContaining("No module named x");
        assertThat(SkillPackages.load(installed, PLAIN).packages())
                .singleElement()
                .extracting(SkillPackage::version)
                .isEqualTo(Optional.of("1.0.0"));

        Bundles.install(Bundles.pack(create("greet", "version: 3.0.0"), folder), installed, PLAIN);
        assertThat(SkillPackage.load(installed.resolve("greet")).version()).contains("3.0.0");
        assertThat(installed.resolve("greet/run.sh")).isExecutable();
        assertThat(old.readFile("skill.yaml")).contains("1.0.0");
    }

    @ParameterizedTest
    @CsvSource({
        "greet/run.sh,wrong SHA-256",
        "greet/extra,without a sum",
        "greet/../../evil,unsafe path",
        "/evil,unsafe path",
        "greet\\evil,unsafe path"
    })
    void aTamperedBundleIsRefusedBeforeAnythingIsUnpacked(String name, String problem) throws IOException {
        Path tampered = folder.resolve("tampered.zip");
        try (ZipFile good = new ZipFile(
                        Bundles.pack(create("greet", "version: 1"), folder).toFile());
                ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(tampered))) {
            for (ZipEntry entry :
                    good.stream().filter(each -> !each.getName().equals(name)).toList()) {
                out.putNextEntry(new ZipEntry(entry.getName()));
                good.getInputStream(entry).transferTo(out);
            }
            out.putNextEntry(new ZipEntry(name));
        }

        assertThatThrownBy(() -> Bundles.install(tampered, folder.resolve("installed"), PLAIN))
                .hasMessageContaining(problem);
        assertThat(folder.resolve("installed")).doesNotExist();
    }

    @Test
    void tooLargeCutOffAndLinkedOutAreRefused() throws IOException {
        Path root = create("greet", "version: 1");
        Path bundle = Bundles.pack(root, folder);
        assertThatThrownBy(() -> Bundles.install(bundle, folder.resolve("installed"), PLAIN, 50))
                .hasMessageContaining("limit of 50 bytes");

        Files.write(bundle, Arrays.copyOf(Files.readAllBytes(bundle), 100));
        assertThatThrownBy(() -> Bundles.verify(bundle)).hasMessageContaining("not a whole zip");

        Files.createSymbolicLink(root.resolve("link"), write("outside.txt", "secret"));
        assertThatThrownBy(() -> Bundles.pack(root, folder)).hasMessageContaining("is a link");
    }
}
