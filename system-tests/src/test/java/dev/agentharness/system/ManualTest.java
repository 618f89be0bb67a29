package dev.agentharness.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.config.Definitions;
import dev.agentharness.core.Effect;
import dev.agentharness.core.json.JsonSchema;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillRegistry;
import dev.agentharness.skills.SkillSpec;
import dev.agentharness.skills.packages.SkillPackage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Keeps the manual's snippets and links true. {@link ReadmeIT} builds the README's own example. */
class ManualTest {
    private static final Path ROOT = Path.of("..");
    private static final Path SAMPLES = Path.of("src/test/resources/manual");

    private static List<Path> files(String ending) throws IOException {
        try (Stream<Path> all = Files.walk(ROOT)) {
            return all.filter(file -> file.toString().endsWith(ending)
                            && !ROOT.relativize(file).toString().matches("(.*[/\\\\])?(target|node_modules)[/\\\\].*"))
                    .toList();
        }
    }

    private static List<Path> pages() throws IOException {
        return files(".md").stream()
                .filter(page ->
                        page.getParent().equals(ROOT) || page.getParent().endsWith("docs"))
                .toList();
    }

    private static String squeezed(String text) {
        return text.replaceAll("\\s+", "");
    }

    @ParameterizedTest
    @ValueSource(strings = {"java", "yaml"})
    void everySnippetIsAnExcerptOfAFileThatTheBuildCompilesOrLoads(String language) throws IOException {
        List<String> sources = new ArrayList<>();
        for (Path file : files("." + language)) {
            sources.add(squeezed(Files.readString(file)));
        }
        List<String> snippets = new ArrayList<>();
        for (Path page : pages()) {
            Pattern.compile("```" + language + "\r?\n(.*?)```", Pattern.DOTALL)
                    .matcher(Files.readString(page))
                    .results()
                    .skip(page.endsWith("README.md") && language.equals("java") ? 1 : 0)
                    .forEach(block -> snippets.add(block.group(1)));
        }
        assertThat(snippets)
                .isNotEmpty()
                .filteredOn(snippet -> sources.stream().noneMatch(source -> source.contains(squeezed(snippet))))
                .isEmpty();
    }

    @Test
    void everyLinkLeadsToAFileAndAHeading() throws IOException {
        for (Path page : pages()) {
            for (MatchResult link : Pattern.compile("]\\(([^:)#]*)(?:#([^)]*))?\\)")
                    .matcher(Files.readString(page))
                    .results()
                    .toList()) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                assertThat(target).as("a link in %s", page).exists();
                if (link.group(2) != null) {
                    assertThat(Files.readAllLines(target).stream()
                                    .filter(line -> line.startsWith("#"))
                                    .map(heading -> heading.toLowerCase(Locale.ROOT)
                                            .replaceAll("[^\\w -]", "")
                                            .strip()
                                            .replace(' ', '-')))
                            .as("a link in %s", page)
                            .contains(link.group(2));
                }
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"first.yaml", "rest.yaml"})
    void theDefinitionsLoad(String file) {
        JsonSchema any = JsonSchema.parse("{\"type\":\"object\"}");
        SkillRegistry skills = SkillRegistry.of(Stream.of("look_up", "find_invoice", "render", "search")
                .map(name -> Skill.of(SkillSpec.of(name, name, Effect.READ_ONLY), any, any, (in, context) -> in))
                .toList());
        try (Definitions definitions = Definitions.loader()
                .skills(skills)
                .environment(Map.of("MODEL_URL", "http://127.0.0.1:1/v1"))
                .load(SAMPLES.resolve(file))) {
            assertThat(definitions.names()).contains("greeter");
        }
    }

    @Test
    void theManifestLoads() {
        assertThat(SkillPackage.load(SAMPLES.resolve("convert")).version()).contains("1.2.0");
    }
}
