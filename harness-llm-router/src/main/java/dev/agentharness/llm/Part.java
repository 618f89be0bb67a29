package dev.agentharness.llm;

import static java.util.Objects.requireNonNull;

import java.net.URI;
import java.util.Base64;

/** A piece of a message. */
public sealed interface Part {
    /** Plain text. */
    record Text(String text) implements Part {
        public Text {
            requireNonNull(text, "text");
        }
    }

    /** An image, by a URL that the provider fetches or by a {@code data:} URL. */
    record Image(String url) implements Part {}

    /** A PDF, by a URL that the provider fetches or by a {@code data:} URL. */
    record Pdf(String filename, String url) implements Part {}

    static Part text(String text) {
        return new Text(text);
    }

    /** With a media type such as {@code image/png}. */
    static Part image(byte[] bytes, String mediaType) {
        return new Image(dataUrl(mediaType, bytes));
    }

    static Part image(URI url) {
        return new Image(url.toString());
    }

    static Part pdf(byte[] bytes, String filename) {
        return new Pdf(filename, dataUrl("application/pdf", bytes));
    }

    /** Chat Completions cannot take a PDF by URL. */
    static Part pdf(URI url) {
        return new Pdf("document.pdf", url.toString());
    }

    private static String dataUrl(String mediaType, byte[] bytes) {
        return "data:" + mediaType + ";base64," + Base64.getEncoder().encodeToString(bytes);
    }
}
