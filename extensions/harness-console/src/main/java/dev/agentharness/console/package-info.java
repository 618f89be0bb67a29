/** A web console for a runtime: a page, REST, server-sent events and AG-UI. */
@NullMarked
package dev.agentharness.console;

import org.jspecify.annotations.NullMarked;
