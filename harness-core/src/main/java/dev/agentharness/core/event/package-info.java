/** What a run reports as it goes. */
@NullMarked
package dev.agentharness.core.event;

import org.jspecify.annotations.NullMarked;
