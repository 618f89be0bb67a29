package dev.agentharness.core.store;

import org.jspecify.annotations.Nullable;

/**
 * A message for a run's inbox.
 *
 * @param closes the id of a request that this message closes
 * @param onlyIfOpen whether to refuse the message unless that request is open, so that the first decision wins
 */
public record Mail(
        String uid, byte[] payload, long time, @Nullable String closes, boolean onlyIfOpen) {}
