package dev.agentharness.core;

import java.util.Optional;

/** What every part of a run may know about it. All of it is stored, and is the same after a resume. */
public interface RunView {
    String runId();

    Caller caller();

    /** A value given through {@link RunOptions#option}. Models never see it. */
    Optional<String> option(String name);

    /** The names of this step or scope from the outermost in, joined by slashes; empty for the flow itself. */
    String path();

    /** Names this step, scope or visit to a node among all the runs of its tenant. Retries and resumes keep it. */
    default String executionId() {
        return executionId(runId(), path());
    }

    static String executionId(String runId, String path) {
        return runId + "/" + path;
    }
}
