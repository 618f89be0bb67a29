package dev.agentharness.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunFilter;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.Step;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.store.PayloadCodec;
import dev.agentharness.core.store.RunStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EncryptionTest {
    private static final SecretKey OLD = new SecretKeySpec("0123456789abcdef".getBytes(UTF_8), "AES");
    private static final SecretKey NEW = new SecretKeySpec("fedcba9876543210".getBytes(UTF_8), "AES");
    private static final Flow<String, String> FLOW = Flow.of("f", String.class, String.class, (in, run) -> {
        String result = run.step(
                Step.of("w", Effect.IDEMPOTENT, String.class).arguments("classified arguments"),
                step -> "classified result");
        run.checkpoints().save(Json.tree("classified snapshot"));
        return result
                + run.ask("q1", "classified question", String.class, Duration.ofDays(1))
                + run.ask("q2", "?", String.class, Duration.ofDays(1));
    });

    @TempDir
    Path folder;

    private HarnessRuntime open(PayloadCodec codec) {
        RunStore store = RunStore.sqlite(folder.resolve("runs.db"));
        return HarnessRuntime.builder()
                .store(codec == null ? store : store.encodedWith(codec))
                .build();
    }

    private static RunResult<String> run(HarnessRuntime runtime) {
        return runtime.run(FLOW, "classified input", RunOptions.id("r").caller("", "classified user"));
    }

    private static RunResult<String> answer(HarnessRuntime runtime) {
        runtime.answer(
                runtime.pending(RunFilter.all()).items().get(0).id(), ", classified answer", "classified approver");
        return run(runtime);
    }

    @Test
    void nothingIsReadableAtRestWrongKeysAreNamedAndKeysRotate() throws IOException {
        try (HarnessRuntime runtime = open(PayloadCodec.aesGcm(OLD))) {
            run(runtime);
            answer(runtime);
        }
        assertThat(new String(Files.readAllBytes(folder.resolve("runs.db")), UTF_8))
                .contains("STEP_DONE")
                .doesNotContain("classified");

        try (HarnessRuntime plain = open(null);
                HarnessRuntime wrong = open(PayloadCodec.aesGcm(NEW))) {
            assertThatThrownBy(() -> run(plain)).hasMessageContaining("PayloadCodec");
            assertThatThrownBy(() -> run(wrong)).hasMessageContaining("another key");
        }
        try (HarnessRuntime rotated = open(PayloadCodec.aesGcm(NEW, OLD))) {
            assertThat(answer(rotated).output()).isEqualTo("classified result, classified answer, classified answer");
        }
    }

    @Test
    void aPayloadMovedToAnotherPlaceIsRefused() {
        PayloadCodec codec = PayloadCodec.aesGcm(OLD);

        assertThatThrownBy(() -> codec.decode(codec.encode(new byte[1], "here"), "there"))
                .hasMessageContaining("altered");
    }
}
