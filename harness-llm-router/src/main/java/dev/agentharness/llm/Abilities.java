package dev.agentharness.llm;

import org.jspecify.annotations.Nullable;

/** What a model can take, so that a router can pass it by without a call. */
public record Abilities(boolean tools, boolean images, boolean pdfs, long contextWindow) {
    public static final Abilities ALL = new Abilities(true, true, true, Long.MAX_VALUE);

    public Abilities withTools(boolean value) {
        return new Abilities(value, images, pdfs, contextWindow);
    }

    public Abilities withImages(boolean value) {
        return new Abilities(tools, value, pdfs, contextWindow);
    }

    public Abilities withPdfs(boolean value) {
        return new Abilities(tools, images, value, contextWindow);
    }

    public Abilities withContextWindow(long tokens) {
        return new Abilities(tools, images, pdfs, tokens);
    }

    /** What the request needs that is missing here, other than room; or null. */
    @Nullable
    String lackFor(ChatRequest request) {
        if (!tools && !request.tools().isEmpty()) {
            return "tools";
        }
        if (!images && request.has(Part.Image.class)) {
            return "images";
        }
        return !pdfs && request.has(Part.Pdf.class) ? "PDFs" : null;
    }
}
