package dev.agentharness.mcp;

import io.modelcontextprotocol.client.transport.ServerParameters;
import io.modelcontextprotocol.client.transport.StdioClientTransport;
import io.modelcontextprotocol.spec.McpSchema.JSONRPCMessage;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import reactor.core.publisher.Mono;

/** The SDK's stdio transport, with a clean environment and word of the child's end. */
final class ChildTransport extends StdioClientTransport {
    private final Consumer<Throwable> onEnd;

    ChildTransport(List<String> command, Map<String, String> environment, Consumer<Throwable> onEnd) {
        super(
                ServerParameters.builder(command.get(0))
                        .args(command.subList(1, command.size()))
                        .env(environment)
                        .build(),
                Wire.MAPPER);
        this.onEnd = onEnd;
    }

    /** The SDK adds its short list of harmless variables, such as PATH, but removes none. */
    @Override
    protected ProcessBuilder getProcessBuilder() {
        ProcessBuilder builder = new ProcessBuilder();
        builder.environment().clear();
        return builder;
    }

    /** Left alone, the SDK lets a request to a dead child wait for its whole timeout. */
    @Override
    public Mono<Void> connect(Function<Mono<JSONRPCMessage>, Mono<JSONRPCMessage>> handler) {
        return super.connect(handler).doOnError(onEnd).doOnSuccess(started -> {
            Thread watcher = new Thread(this::watch, "harness-mcp-child");
            watcher.setDaemon(true);
            watcher.start();
        });
    }

    private void watch() {
        awaitForExit();
        onEnd.accept(new IOException("The server's process ended."));
    }
}
