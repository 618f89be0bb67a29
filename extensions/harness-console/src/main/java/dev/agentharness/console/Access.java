package dev.agentharness.console;

import dev.agentharness.core.Caller;

/** Who makes a request. The token's holder is not limited to a tenant. */
record Access(Caller caller, boolean allTenants) {}
