package dev.agentharness.mcp;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A service that is listening for streamable HTTP. It is the JDK's server, because the SDK's needs a servlet container. */
public final class McpHttpServer implements AutoCloseable {
    private final HttpServer server;
    private final ExecutorService workers;

    private McpHttpServer(HttpServer server, ExecutorService workers) {
        this.server = server;
        this.workers = workers;
    }

    public int port() {
        return server.getAddress().getPort();
    }

    /** The endpoint, for a client on this machine. */
    public String url() {
        InetAddress bound = server.getAddress().getAddress();
        String host = bound.isAnyLocalAddress() ? "127.0.0.1" : literal(bound);
        return "http://" + host + ":" + port() + HttpGate.PATH;
    }

    /** Stops listening and drops open requests. Their runs go on in the runtime. */
    @Override
    public void close() {
        server.stop(0);
        workers.shutdown();
    }

    private static String literal(InetAddress address) {
        String text = address.getHostAddress();
        return text.contains(":") ? "[" + text + "]" : text;
    }

    /** From {@link McpService#http}. */
    public static final class Builder {
        private final Responder responder;
        private final String token;
        private final Set<String> hosts = new HashSet<>(Set.of("localhost", "127.0.0.1", "[::1]"));
        private InetAddress address = InetAddress.getLoopbackAddress();
        private int port;
        private int maxBodyBytes = 4 << 20;

        Builder(Responder responder, String token) {
            if (!token.matches("[!-~]{16,}")) {
                throw new IllegalArgumentException("The token must be at least 16 visible ASCII characters.");
            }
            this.responder = responder;
            this.token = token;
        }

        /** The default, 0, takes any free port. */
        public Builder port(int value) {
            port = value;
            return this;
        }

        /** The default is loopback. There is no TLS here, so put a proxy in front of any other address. */
        public Builder bind(InetAddress value) {
            address = value;
            return this;
        }

        /** Also accepts this name, without a port, in the {@code Host} header. */
        public Builder allowHost(String name) {
            hosts.add(name.toLowerCase(Locale.ROOT));
            return this;
        }

        /** The default is 4 MiB. */
        public Builder maxBodyBytes(int value) {
            if (value < 1) {
                throw new IllegalArgumentException("The body limit must be positive, not " + value + ".");
            }
            maxBodyBytes = value;
            return this;
        }

        public McpHttpServer start() {
            // The JDK's server has no other switch for this, and without it each reply's body waits 40 ms for an ACK.
            System.getProperties().putIfAbsent("sun.net.httpserver.nodelay", "true");
            HttpServer server;
            try {
                server = HttpServer.create(new InetSocketAddress(address, port), 0);
            } catch (IOException e) {
                throw new UncheckedIOException("Cannot listen on " + literal(address) + ":" + port, e);
            }
            Set<String> allowed = new HashSet<>(hosts);
            if (!address.isAnyLocalAddress()) {
                allowed.add(literal(address));
            }
            ExecutorService workers = Executors.newFixedThreadPool(McpService.MAX_REQUESTS);
            server.createContext("/", new HttpGate(responder, token, allowed, maxBodyBytes));
            server.setExecutor(workers);
            server.start();
            return new McpHttpServer(server, workers);
        }
    }
}
