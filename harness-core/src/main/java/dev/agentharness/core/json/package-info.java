/** Values as JSON: encoding, schemas and validation. */
@NullMarked
package dev.agentharness.core.json;

import org.jspecify.annotations.NullMarked;
