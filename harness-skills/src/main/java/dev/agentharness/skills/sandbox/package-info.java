/** Running scripts where they can do no harm: start with {@link dev.agentharness.skills.sandbox.Sandbox}. */
@NullMarked
package dev.agentharness.skills.sandbox;

import org.jspecify.annotations.NullMarked;
