/** Where runs are kept. Applications need {@link dev.agentharness.core.store.RunStore}'s factories and {@link dev.agentharness.core.store.PayloadCodec}; the rest is for those who write a store. */
@NullMarked
package dev.agentharness.core.store;

import org.jspecify.annotations.NullMarked;
