/** Tools for testing flows: a scripted model, a clock that skips waits, a crash sweep, replay and a deploy check. */
@NullMarked
package dev.agentharness.testkit;

import org.jspecify.annotations.NullMarked;
