/** Folders of Agent Skills: start with {@link dev.agentharness.skills.packages.SkillPackages}. */
@NullMarked
package dev.agentharness.skills.packages;

import org.jspecify.annotations.NullMarked;
