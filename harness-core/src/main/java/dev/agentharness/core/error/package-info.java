/** The library's exceptions. All are unchecked and extend {@link dev.agentharness.core.error.HarnessException}. */
@NullMarked
package dev.agentharness.core.error;

import org.jspecify.annotations.NullMarked;
