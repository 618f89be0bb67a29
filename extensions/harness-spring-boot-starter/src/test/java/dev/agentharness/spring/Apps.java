package dev.agentharness.spring;

import java.nio.file.Path;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** An application with the starter and nothing else. */
final class Apps {
    private Apps() {}

    static ApplicationContextRunner in(Path folder) {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(HarnessAutoConfiguration.class))
                .withPropertyValues("harness.sqlite-file=" + folder.resolve("runs.db"), "harness.poll-interval=20ms");
    }
}
