/** A sales report made by PDCA over a real table. */
@NullMarked
package dev.agentharness.examples.sales;

import org.jspecify.annotations.NullMarked;
