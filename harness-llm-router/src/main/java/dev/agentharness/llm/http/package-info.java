/** Internal: posting JSON and reading event streams. Not for applications. */
@NullMarked
package dev.agentharness.llm.http;

import org.jspecify.annotations.NullMarked;
