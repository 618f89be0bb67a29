/** Spring AI Alibaba's graph as a contender. */
@NullMarked
package dev.agentharness.benchmarks.alibaba;

import org.jspecify.annotations.NullMarked;
