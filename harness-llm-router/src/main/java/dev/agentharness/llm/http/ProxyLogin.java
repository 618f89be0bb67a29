package dev.agentharness.llm.http;

import java.net.URI;
import org.apache.hc.client5.http.auth.CredentialsProvider;
import org.apache.hc.client5.http.impl.auth.CredentialsProviderBuilder;
import org.apache.hc.client5.http.utils.URIUtils;
import org.apache.hc.core5.net.URIBuilder;

/** The {@code user:password@} of a proxy's URL, offered to that proxy and to nobody else. */
final class ProxyLogin {
    private ProxyLogin() {}

    static CredentialsProvider of(URI proxy) {
        CredentialsProviderBuilder logins = CredentialsProviderBuilder.create();
        // Unlike URI, this also reads a URL whose host has an underscore.
        String login = new URIBuilder(proxy).getUserInfo();
        if (login != null) {
            String[] parts = (login.contains(":") ? login : login + ":").split(":", 2);
            logins.add(URIUtils.extractHost(proxy), parts[0], parts[1].toCharArray());
        }
        return logins.build();
    }
}
