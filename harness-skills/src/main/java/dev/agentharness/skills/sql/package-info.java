/** A skill with which a model can read a database and cannot change it. */
@NullMarked
package dev.agentharness.skills.sql;

import org.jspecify.annotations.NullMarked;
