package dev.agentharness.console;

import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.HttpServer;
import dev.agentharness.core.Caller;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.llm.ModelRouter;
import dev.agentharness.memory.LongTermMemory;
import dev.agentharness.memory.StructuredMemory;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillRegistry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * A web console inside your program. By default it listens on loopback, and needs the token that {@link #url()} holds.
 *
 * <pre>{@code
 * System.out.println(Console.start(runtime).url());
 * }</pre>
 */
public final class Console implements AutoCloseable {
    /** Each open stream holds a thread, and the rest are for plain requests. */
    private static final int MAX_THREADS = Streams.MAX_OPEN + 200;

    private final HttpServer server;
    private final ExecutorService workers;
    private final Streams streams = new Streams();
    private final String token;
    private final String address;

    private Console(Builder settings) {
        token = settings.token;
        Catalog catalog = new Catalog(settings.runtime, List.copyOf(settings.flows), settings.skills);
        List<Route> routes = new ArrayList<>();
        routes.addAll(new RunRoutes(catalog).routes());
        routes.addAll(new StepRoutes(catalog).routes());
        routes.addAll(new InboxRoutes(catalog).routes());
        routes.addAll(new OverviewRoutes(catalog, List.copyOf(settings.routers)).routes());
        routes.addAll(List.of(new EventStream(catalog, streams).route(), new AgUi(catalog, streams).route()));
        routes.addAll(settings.lessons);
        routes.addAll(settings.values);
        routes.add(OverviewRoutes.session(settings.readOnly, !settings.lessons.isEmpty(), !settings.values.isEmpty()));
        routes.add(OpenApi.route(routes));

        String host =
                literal(settings.address.isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : settings.address);
        Set<String> hosts = new HashSet<>(settings.hosts);
        hosts.add(host);
        Gate gate = new Gate(token, settings.caller, settings.authenticator, hosts, Set.copyOf(settings.origins));
        // The JDK's server has no other switch for this, and without it each reply's body waits 40 ms for an ACK.
        System.getProperties().putIfAbsent("sun.net.httpserver.nodelay", "true");
        try {
            server = HttpServer.create(new InetSocketAddress(settings.address, settings.port), 1_024);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot listen on " + host + ":" + settings.port + ": " + e.getMessage(), e);
        }
        address = "http://" + host + ":" + port() + "/";
        workers = new ThreadPoolExecutor(0, MAX_THREADS, 30, TimeUnit.SECONDS, new SynchronousQueue<>(), task -> {
            Thread thread = new Thread(task, "harness-console");
            thread.setDaemon(true);
            return thread;
        });
        server.createContext("/", new Front(gate, List.copyOf(routes), settings.readOnly, settings.maxBodyBytes));
        server.setExecutor(workers);
        server.start();
    }

    /** Listens on a free port of loopback. The JVM stays alive until the console is closed. */
    public static Console start(HarnessRuntime runtime) {
        return builder(runtime).start();
    }

    public static Builder builder(HarnessRuntime runtime) {
        return new Builder(runtime);
    }

    /** The page's address, with the token in its fragment. Whoever has it can do all that the console can. */
    public String url() {
        return address + "#token=" + token;
    }

    /** For the header {@code Authorization: Bearer TOKEN}. */
    public String token() {
        return token;
    }

    public int port() {
        return server.getAddress().getPort();
    }

    /** Stops listening and drops open requests. Runs go on, and the runtime stays open. */
    @Override
    public void close() {
        streams.close();
        server.stop(0);
        workers.shutdown();
    }

    private static String literal(InetAddress address) {
        String text = address.getHostAddress();
        return !text.contains(":") ? text : address.isLoopbackAddress() ? "[::1]" : "[" + text + "]";
    }

    /** Every setting is optional. */
    public static final class Builder {
        private final HarnessRuntime runtime;
        private final List<Flow<?, ?>> flows = new ArrayList<>();
        private final List<ModelRouter> routers = new ArrayList<>();
        private final Set<String> hosts = new HashSet<>(Set.of("localhost", "127.0.0.1", "[::1]"));
        private final Set<String> origins = new HashSet<>();
        private List<SkillRegistry> skills = List.of();
        private List<Route> lessons = List.of();
        private List<Route> values = List.of();
        private InetAddress address = InetAddress.getLoopbackAddress();
        private int port;
        private String token;
        private Caller caller = Caller.of("", "console");
        private Authenticator authenticator = headers -> Optional.empty();
        private boolean readOnly;
        private int maxBodyBytes = 1 << 20;

        private Builder(HarnessRuntime runtime) {
            this.runtime = requireNonNull(runtime, "runtime");
            byte[] random = new byte[24];
            new SecureRandom().nextBytes(random);
            token = HexFormat.of().formatHex(random);
        }

        /** The default, 0, takes any free port. */
        public Builder port(int value) {
            if (value < 0 || value > 65_535) {
                throw new IllegalArgumentException("A port is from 0 to 65535, not " + value + ".");
            }
            port = value;
            return this;
        }

        /** Flows to draw and start, beside those that the runtime knows. */
        public Builder flows(Flow<?, ?>... more) {
            return flows(List.of(more));
        }

        public Builder flows(Collection<? extends Flow<?, ?>> more) {
            flows.addAll(more);
            return this;
        }

        /** Skills to list, and whose {@code @Sensitive} arguments to mask. */
        public Builder skills(Skill<?, ?>... more) {
            return skills(List.of(more));
        }

        public Builder skills(Collection<? extends Skill<?, ?>> more) {
            return skills(SkillRegistry.of(more));
        }

        public Builder skills(SkillRegistry registry) {
            skills = Stream.concat(skills.stream(), Stream.of(registry)).toList();
            return this;
        }

        /** Routers whose models' health is shown. */
        public Builder models(ModelRouter... more) {
            routers.addAll(List.of(more));
            return this;
        }

        /** Long-term memory to list, search and erase. */
        public Builder memory(LongTermMemory memory) {
            lessons = new LessonRoutes(memory).routes();
            return this;
        }

        /** Structured memory to list and erase. */
        public Builder values(StructuredMemory memory) {
            values = new ValueRoutes(memory).routes();
            return this;
        }

        /** Refuses every request that would change something. */
        public Builder readOnly() {
            readOnly = true;
            return this;
        }

        /** Who the token's holder is when starting runs and answering. By default the user {@code console}, with no roles. */
        public Builder caller(Caller value) {
            caller = value;
            return this;
        }

        /** Lets in requests without the token, each limited to its caller's tenant. */
        public Builder authenticator(Authenticator value) {
            authenticator = value;
            return this;
        }

        /** In place of the generated token, so that it outlives a restart. */
        public Builder token(String value) {
            if (!value.matches("[\\w.~-]{16,}")) {
                throw new IllegalArgumentException("A token has at least 16 characters: letters, digits and . _ ~ -");
            }
            token = value;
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

        /** Lets the pages of another site, such as {@code https://chat.example.com}, call the API. */
        public Builder allowOrigin(String origin) {
            if (!origin.matches("https?://[^/*\\s]+")) {
                throw new IllegalArgumentException(
                        "An origin is a scheme, a host and perhaps a port, not \"" + origin + "\".");
            }
            origins.add(origin.toLowerCase(Locale.ROOT));
            return this;
        }

        /** The default is 1 MiB. */
        public Builder maxBodyBytes(int value) {
            if (value < 1) {
                throw new IllegalArgumentException("The body limit must be positive, not " + value + ".");
            }
            maxBodyBytes = value;
            return this;
        }

        public Console start() {
            return new Console(this);
        }
    }
}
