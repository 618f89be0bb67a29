package dev.agentharness.llm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import org.apache.hc.core5.ssl.SSLContexts;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** HTTPS on loopback, with certificates made for the test. */
class TlsTest {
    private static final String PASSWORD = "for-this-test";

    @TempDir
    Path folder;

    private final List<Integer> clientPorts = new CopyOnWriteArrayList<>();
    private HttpsServer server;

    @AfterEach
    void stop() {
        server.stop(0);
    }

    @Test
    void aTrustedServerStreamsItsRepliesOverOneConnection() throws Exception {
        SSLContext tls = serve("ip:127.0.0.1");
        try (var model = model().sslContext(tls).build()) {
            for (int i = 0; i < 2; i++) {
                assertThat(ask(model).text()).isEqualTo("Héllo 世界");
            }
        }
        assertThat(clientPorts).hasSize(2).containsOnly(clientPorts.get(0));
    }

    @Test
    void byDefaultAnUnknownCertificateIsSentNothing() throws Exception {
        serve("ip:127.0.0.1");
        try (var model = model().build()) {
            assertThatThrownBy(() -> ask(model))
                    .isInstanceOf(ModelException.class)
                    .hasCauseInstanceOf(SSLException.class);
        }
        assertThat(clientPorts).isEmpty();
    }

    @Test
    void aTrustedCertificateForAnotherNameIsSentNothing() throws Exception {
        SSLContext tls = serve("dns:other.example");
        try (var model = model().sslContext(tls).build()) {
            assertThatThrownBy(() -> ask(model))
                    .isInstanceOf(ModelException.class)
                    .hasCauseInstanceOf(SSLException.class);
        }
        assertThat(clientPorts).isEmpty();
    }

    private OpenAiChatModel.Builder model() {
        return OpenAiChatModel.builder()
                .baseUrl("https://127.0.0.1:" + server.getAddress().getPort())
                .apiKey(Wire.KEY)
                .model("m");
    }

    /** With a prompt that takes several TLS records. */
    private static ChatReply ask(ChatModel model) {
        return model.chat(ChatRequest.of(Message.user("word ".repeat(20_000))));
    }

    /** Returns a context that trusts the server's certificate. */
    private SSLContext serve(String name) throws Exception {
        Path file = folder.resolve("keys.p12");
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=test",
                        "-ext",
                        "san=" + name,
                        "-keystore",
                        file.toString(),
                        "-storepass",
                        PASSWORD)
                .start();
        assertThat(keytool.waitFor()).isZero();
        KeyStore keys = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
        SSLContext tls = SSLContexts.custom()
                .loadKeyMaterial(keys, PASSWORD.toCharArray())
                .loadTrustMaterial(keys, null)
                .build();
        server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setHttpsConfigurator(new HttpsConfigurator(tls));
        server.createContext("/", exchange -> {
            clientPorts.add(exchange.getRemoteAddress().getPort());
            exchange.getRequestBody().readAllBytes();
            byte[] reply = Wire.CHAT.stream().getBytes(UTF_8);
            exchange.sendResponseHeaders(200, reply.length);
            exchange.getResponseBody().write(reply);
            exchange.close();
        });
        server.start();
        return tls;
    }
}
