/** The command line. */
@NullMarked
package dev.agentharness.cli;

import org.jspecify.annotations.NullMarked;
