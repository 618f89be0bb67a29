package dev.agentharness.memory;

/** How entries are ranked. */
public enum SearchMode {
    /** BM25, with the statistics of the scope that is searched. */
    TEXT,
    /** Cosine similarity. */
    VECTOR,
    /** Four parts cosine similarity, and one part BM25 as a share of the best BM25 score. */
    HYBRID
}
