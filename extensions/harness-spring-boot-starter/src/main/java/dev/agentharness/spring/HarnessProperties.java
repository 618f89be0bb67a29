package dev.agentharness.spring;

import dev.agentharness.core.Effect;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.NestedConfigurationProperty;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Everything under {@code harness} in the application's properties.
 *
 * @param sqliteFile Where runs are kept if the application has no PostgreSQL DataSource.
 * @param lease How long after a process falls silent its runs are taken over, on PostgreSQL.
 * @param drainTimeout How long a stop waits for started writes. By default 25 seconds.
 * @param pollInterval How soon timers, dead owners and other processes' doings are noticed. By default 250 ms.
 * @param maxActiveRuns Runs beyond this many wait in the store. By default 10,000 with virtual threads, else 1,000.
 * @param captureContent Whether summaries of prompts, arguments and results go into spans and logs.
 * @param models Model endpoints, by name.
 * @param routes Lists of models in order of fallback, by name. An item that is a map gives equals, with their weights.
 * @param router The router that all models share.
 * @param toolEffects The effects of Spring AI tools, by name. Any other tool is taken to be at-most-once.
 */
@ConfigurationProperties("harness")
public record HarnessProperties(
        @DefaultValue("harness.db") String sqliteFile,
        @DefaultValue("30s") Duration lease,
        @Nullable Duration drainTimeout,
        @Nullable Duration pollInterval,
        @Nullable Integer maxActiveRuns,
        @DefaultValue("false") boolean captureContent,
        @DefaultValue Map<String, ModelProperties> models,
        @DefaultValue Map<String, Object> routes,
        @NestedConfigurationProperty @DefaultValue RouterProperties router,
        @DefaultValue Map<String, Effect> toolEffects) {}
