/** DBOS Transact, with the same connection pool as this library gets. */
@NullMarked
package dev.agentharness.benchmarks.dbos;

import org.jspecify.annotations.NullMarked;
