package dev.agentharness.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class DocumentTest {
    @TempDir
    Path folder;

    private JsonNode read(String text) throws IOException {
        return Document.read(Samples.write(folder, text)).value();
    }

    @Test
    void yamlSpellingsOfValuesAreValuesUnlessQuoted() throws IOException {
        assertThat(
                        read(
                                "😀: [False, TRUE, ~, Null, .5, -.5, 1.10, 'False', \"~\", '.5', '!', 007, no, .env]\nb: |-\n  True\nc:"))
                .hasToString(
                        "{\"😀\":[false,true,null,null,0.5,-0.5,1.10,\"False\",\"~\",\".5\",\"!\",\"007\",\"no\",\".env\"],\"b\":\"True\",\"c\":null}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "x"})
    void anEmojiMayStandAnywhereInALongFile(String shift) throws IOException {
        String text = shift + "😀".repeat(2000);
        assertThat(read("a: " + text).get("a").asString()).isEqualTo(text);
    }

    @ParameterizedTest
    @ValueSource(strings = {"! state.done", "!state.done", "!include voice.md", "!ENV KEY", "!!set {a}", "[!x 1]"})
    void aTagIsRefusedRatherThanDropped(String value) {
        assertThatThrownBy(() -> read("a: 😀😀\nb: " + value)).hasMessageContaining(":2: YAML tags are not supported");
    }

    @Test
    void aControlCharacterIsNamedWithItsLine() {
        assertThatThrownBy(() -> read("a: 1\nb: 2\nc: x\fy")).hasMessageContainingAll(":3: ", "U+000C");
    }

    @Test
    void aSlipBesideAKeyDoesNotQuoteTheKey() throws IOException {
        assertThatThrownBy(() -> read("m: {apiKey:hunter2}")).hasMessageEndingWith(":1: put a space after \"apiKey:\"");
        Path json = Files.writeString(folder.resolve("a.json"), "{\"apiKey\": hunter2}");
        assertThatThrownBy(() -> Document.read(json))
                .hasMessageEndingWith(":1: not valid JSON: text needs double quotes");
    }
}
