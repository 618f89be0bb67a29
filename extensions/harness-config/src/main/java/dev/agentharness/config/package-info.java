/** Models, agents, pipelines, orchestrators and graphs from a YAML or JSON file. Start at {@link dev.agentharness.config.Definitions}. */
@NullMarked
package dev.agentharness.config;

import org.jspecify.annotations.NullMarked;
