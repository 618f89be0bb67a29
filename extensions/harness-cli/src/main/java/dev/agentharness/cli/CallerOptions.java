package dev.agentharness.cli;

import dev.agentharness.core.Caller;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say on whose behalf runs start. */
final class CallerOptions {
    @Option(names = "--tenant", paramLabel = "NAME", description = "The caller's tenant.")
    String tenant = "";

    @Option(names = "--user", paramLabel = "NAME", description = "The caller.")
    @Nullable
    String user;

    @Option(names = "--role", paramLabel = "NAME", description = "A role of the caller. May be repeated.")
    List<String> roles = new ArrayList<>();

    Caller caller(String defaultUser) {
        return new Caller(tenant, user == null ? defaultUser : user, Set.copyOf(roles));
    }
}
