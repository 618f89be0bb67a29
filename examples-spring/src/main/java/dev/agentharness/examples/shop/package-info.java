/** A shop's assistant in Spring Boot: a streaming chat, and refunds that a manager approves. */
@NullMarked
package dev.agentharness.examples.shop;

import org.jspecify.annotations.NullMarked;
