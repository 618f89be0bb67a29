package dev.agentharness.llm;

import dev.agentharness.core.Spend;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A router's running totals. */
final class Accounts {
    final Map<String, Spend> byModel = new ConcurrentHashMap<>();
    final Map<String, Spend> byTenant = new ConcurrentHashMap<>();

    Spend add(String model, String tenant, Spend spend) {
        byModel.merge(model, spend, Spend::plus);
        byTenant.merge(tenant, spend, Spend::plus);
        return spend;
    }
}
