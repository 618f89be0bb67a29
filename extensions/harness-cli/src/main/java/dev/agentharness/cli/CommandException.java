package dev.agentharness.cli;

import dev.agentharness.core.error.HarnessException;

/** A command cannot do what it was asked to. The message is all that the user sees. */
final class CommandException extends HarnessException {
    private static final long serialVersionUID = 1L;

    CommandException(String message) {
        super("COMMAND_REFUSED", message);
    }
}
