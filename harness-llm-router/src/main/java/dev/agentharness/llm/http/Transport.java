package dev.agentharness.llm.http;

import dev.agentharness.core.json.Lazy;
import java.io.IOException;
import java.net.ProxySelector;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;
import org.apache.hc.client5.http.HttpRoute;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClientBuilder;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.ManagedHttpClientConnectionFactory;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManager;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.impl.routing.SystemDefaultRoutePlanner;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.client5.http.routing.HttpRoutePlanner;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.client5.http.ssl.TlsSocketStrategy;
import org.apache.hc.client5.http.utils.URIUtils;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.io.SocketConfig;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.util.TimeValue;
import org.jspecify.annotations.Nullable;

/**
 * Posts to one URL over pooled connections, on the caller's thread. It follows no redirect, so credentials go to no other
 * host, and it leaves retries to the router, except to replace a pooled connection that the server had closed.
 */
public final class Transport implements AutoCloseable {
    private static final int MAX_CONNECTIONS = 20_000;

    /** Each connection holds three buffers while it waits, and the default is 32 KiB. A request that fits is sent in one write. */
    private static final int BUFFER_BYTES = 8 << 10;

    /** Reads a reply. */
    public interface Reader<T> {
        T read(Exchange exchange) throws IOException;
    }

    private final URI url;
    private final HttpHost host;
    private final String path;
    private final Deadlines deadlines;
    private final PoolingHttpClientConnectionManager connections;
    private final CloseableHttpClient client;
    private final Watchdog watchdog = new Watchdog();

    /** With no {@code proxy} the JVM's proxy settings apply, and with no {@code tls} its trust store. */
    public Transport(URI url, Deadlines deadlines, @Nullable URI proxy, @Nullable SSLContext tls) {
        this.url = url;
        this.host = URIUtils.extractHost(url);
        this.path = url.getRawPath() + (url.getRawQuery() == null ? "" : "?" + url.getRawQuery());
        this.deadlines = deadlines;
        // Made on first use: loading the trust store is a large part of start-up, and plain HTTP never needs it.
        Lazy<TlsSocketStrategy> strategy = new Lazy<>(
                () -> tls == null ? DefaultClientTlsStrategy.createSystemDefault() : new DefaultClientTlsStrategy(tls));
        this.connections = PoolingHttpClientConnectionManagerBuilder.create()
                .setTlsSocketStrategy((socket, target, port, attachment, context) ->
                        strategy.get().upgrade(socket, target, port, attachment, context))
                .setConnectionFactory(ManagedHttpClientConnectionFactory.builder()
                        .http1Config(Http1Config.custom()
                                .setBufferSize(BUFFER_BYTES)
                                .setChunkSizeHint(BUFFER_BYTES)
                                .build())
                        .build())
                .setDefaultSocketConfig(SocketConfig.custom()
                        .setTcpNoDelay(true)
                        .setSoTimeout(0, TimeUnit.MILLISECONDS)
                        .build())
                .setDefaultConnectionConfig(ConnectionConfig.custom()
                        .setConnectTimeout(deadlines.connect().toMillis(), TimeUnit.MILLISECONDS)
                        .setValidateAfterInactivity(TimeValue.ofMilliseconds(500))
                        .build())
                .setMaxConnTotal(MAX_CONNECTIONS)
                .setMaxConnPerRoute(MAX_CONNECTIONS)
                .build();
        HttpClientBuilder builder = HttpClients.custom()
                .setConnectionManager(connections)
                // Well under the four minutes after which some gateways silently drop an idle connection.
                .setDefaultRequestConfig(RequestConfig.custom()
                        .setConnectionKeepAlive(TimeValue.ofSeconds(60))
                        .setProtocolUpgradeEnabled(false)
                        .build())
                .setUserAgent("agent-harness")
                .disableRedirectHandling()
                .disableAutomaticRetries()
                .disableCookieManagement()
                .disableContentCompression()
                .disableConnectionState()
                .disableAuthCaching();
        if (proxy == null) {
            // Asked once: there is one host, and the JVM's selector parses its settings on every call.
            HttpRoutePlanner planner = new SystemDefaultRoutePlanner(ProxySelector.getDefault());
            AtomicReference<@Nullable HttpRoute> known = new AtomicReference<>();
            builder.setRoutePlanner((target, context) -> {
                if (known.get() == null) {
                    known.set(planner.determineRoute(target, context));
                }
                return known.get();
            });
        } else {
            builder.setProxy(URIUtils.extractHost(proxy)).setDefaultCredentialsProvider(ProxyLogin.of(proxy));
        }
        this.client = builder.build();
    }

    /**
     * Makes one exchange.
     *
     * @param onCancel is handed the action that closes the socket
     * @throws SocketTimeoutException if a deadline passed
     * @throws CancellationException if that action was run, or the thread was interrupted
     */
    public <T> T post(byte[] json, Map<String, String> headers, Consumer<Runnable> onCancel, Reader<T> reader)
            throws IOException {
        for (boolean resent = false; ; resent = true) {
            HttpPost post = new HttpPost(url);
            post.setPath(path);
            headers.forEach(post::setHeader);
            post.setEntity(new ByteArrayEntity(json, ContentType.APPLICATION_JSON));
            HttpClientContext context = HttpClientContext.create();
            Exchange exchange = new Exchange(post, deadlines);
            onCancel.accept(exchange::cancel);
            watchdog.watch(exchange);
            try {
                exchange.open(client.executeOpen(host, post, context));
                T value = reader.read(exchange);
                exchange.drain();
                return value;
            } catch (IOException | IllegalStateException e) {
                IOException failure = exchange.explain(e);
                if (resent || !exchange.metStaleConnection(failure, context.getEndpointDetails())) {
                    throw failure;
                }
                // Its neighbours in the pool are likely closed too.
                connections.closeIdle(TimeValue.ZERO_MILLISECONDS);
            } finally {
                exchange.end();
                watchdog.forget(exchange);
            }
        }
    }

    @Override
    public void close() {
        client.close(CloseMode.IMMEDIATE);
    }
}
