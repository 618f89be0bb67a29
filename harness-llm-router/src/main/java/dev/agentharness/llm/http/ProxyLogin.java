package dev.agentharness.llm.http;

import java.net.URI;
import org.apache.hc.client5.http.auth.CredentialsProvider;
import org.apache.hc.client5.http.impl.auth.CredentialsProviderBuilder;
import org.apache.hc.core5.http.HttpHost;

/** The {@code user:password@} of a proxy's URL, offered to that proxy and to nobody else. */
final class ProxyLogin {
    private ProxyLogin() {}

    static CredentialsProvider of(URI proxy) {
        CredentialsProviderBuilder logins = CredentialsProviderBuilder.create();
        if (proxy.getUserInfo() != null) {
            String[] parts =
                    (proxy.getUserInfo().contains(":") ? proxy.getUserInfo() : proxy.getUserInfo() + ":").split(":", 2);
            logins.add(HttpHost.create(proxy), parts[0], parts[1].toCharArray());
        }
        return logins.build();
    }
}
