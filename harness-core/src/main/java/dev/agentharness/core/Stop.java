package dev.agentharness.core;

/** Why an execution must unwind. */
record Stop(Cause cause, Reason reason) {
    /** In rising order: a later cause overrides an earlier one. */
    enum Cause {
        RELEASE,
        PAUSE,
        CANCEL,
        LOST
    }

    static Stop release() {
        return new Stop(
                Cause.RELEASE,
                Reason.of(
                        Reason.Kind.IN_PROGRESS,
                        "",
                        "It goes on in the next runtime that knows its flow and has room."));
    }

    static Stop lost() {
        return new Stop(Cause.LOST, release().reason());
    }

    static Stop pause(Reason reason) {
        return new Stop(Cause.PAUSE, reason);
    }

    static Stop commanded(Notes.Message.Kind command) {
        return command == Notes.Message.Kind.CANCEL
                ? new Stop(Cause.CANCEL, Reason.of(Reason.Kind.OPERATOR, "", "It was cancelled."))
                : pause(Reason.of(Reason.Kind.OPERATOR, "", "It was paused by an operator."));
    }

    /** A pause lets reads finish, since their results will be wanted; unless it is they that take too long. */
    boolean abortsReads() {
        return cause != Cause.PAUSE || reason.code().equals("ACTIVE_TIME");
    }
}
