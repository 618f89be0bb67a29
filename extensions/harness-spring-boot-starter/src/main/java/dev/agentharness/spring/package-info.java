/** A runtime, models and skills from a Spring Boot application's beans and properties. */
@NullMarked
package dev.agentharness.spring;

import org.jspecify.annotations.NullMarked;
