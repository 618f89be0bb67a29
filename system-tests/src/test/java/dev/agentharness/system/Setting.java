package dev.agentharness.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;

/** What the integration profile is given by whoever runs it. A test whose setting is missing fails. */
final class Setting {
    private Setting() {}

    static Path path(String property) {
        String value = System.getProperty(property);
        assertThat(value).as("the system property %s; see .ci/run", property).isNotBlank();
        assertThat(Path.of(value)).exists();
        return Path.of(value);
    }
}
