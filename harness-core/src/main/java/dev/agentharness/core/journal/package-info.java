/** Internal: how entries reach the store, and listeners after that. Not for applications. */
@NullMarked
package dev.agentharness.core.journal;

import org.jspecify.annotations.NullMarked;
