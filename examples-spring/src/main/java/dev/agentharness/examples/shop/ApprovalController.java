package dev.agentharness.examples.shop;

import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.PendingRequest;
import dev.agentharness.core.RunFilter;
import java.security.Principal;
import java.util.List;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.JsonNode;

/** Where a manager sees the refunds that wait, and decides. */
@RestController
class ApprovalController {
    record Waiting(String id, String customer, JsonNode call) {}

    private final HarnessRuntime runtime;

    ApprovalController(HarnessRuntime runtime) {
        this.runtime = runtime;
    }

    @GetMapping("/approvals")
    List<Waiting> waiting() {
        return runtime.pending(RunFilter.all()).items().stream()
                .filter(request -> request.kind() == PendingRequest.Kind.QUESTION)
                .map(request -> new Waiting(request.id(), request.run().tenant(), request.arguments()))
                .toList();
    }

    @PutMapping("/approvals/{id}")
    void decide(@PathVariable String id, @RequestBody JsonNode approval, Principal manager) {
        runtime.answer(id, approval, manager.getName());
    }
}
