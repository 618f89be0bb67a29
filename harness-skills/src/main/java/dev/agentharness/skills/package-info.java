/** Typed skills: start with {@link dev.agentharness.skills.BaseSkill}. */
@NullMarked
package dev.agentharness.skills;

import org.jspecify.annotations.NullMarked;
