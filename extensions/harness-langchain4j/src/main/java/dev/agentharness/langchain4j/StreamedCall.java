package dev.agentharness.langchain4j;

import dev.agentharness.llm.CallContext;
import dev.langchain4j.exception.UnsupportedFeatureException;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.chat.response.PartialResponse;
import dev.langchain4j.model.chat.response.PartialResponseContext;
import dev.langchain4j.model.chat.response.PartialThinking;
import dev.langchain4j.model.chat.response.PartialThinkingContext;
import dev.langchain4j.model.chat.response.PartialToolCall;
import dev.langchain4j.model.chat.response.PartialToolCallContext;
import dev.langchain4j.model.chat.response.StreamingChatResponseHandler;
import dev.langchain4j.model.chat.response.StreamingHandle;
import java.io.EOFException;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** One streamed reply. Its text is passed on by the waiting thread, so that none arrives after the call has ended. */
final class StreamedCall implements StreamingChatResponseHandler {
    private sealed interface Event {}

    private record Piece(String text, boolean isAnswer) implements Event {}

    private record Whole(ChatResponse response) implements Event {}

    private record Failed(Throwable cause) implements Event {}

    /** The reply passed the limit on size. */
    static final class TooLarge extends Exception {
        private static final long serialVersionUID = 1L;
    }

    private final BlockingQueue<Event> events = new LinkedBlockingQueue<>();
    private volatile @Nullable StreamingHandle handle;
    private volatile boolean abandoned;

    ChatResponse await(CallContext context, Duration idleTimeout) throws Exception {
        boolean begun = false;
        long size = 0;
        try {
            while (true) {
                Event event = events.poll(TimeUnit.NANOSECONDS.convert(idleTimeout), TimeUnit.NANOSECONDS);
                if (event instanceof Whole whole) {
                    return complete(whole.response());
                } else if (event instanceof Failed failed) {
                    throw failed.cause() instanceof Exception e ? e : new ExecutionException(failed.cause());
                }
                if (!(event instanceof Piece piece)) {
                    throw new TimeoutException("the stream was silent for " + idleTimeout);
                }
                size += piece.text().length();
                if (size > context.maxReplyBytes()) {
                    throw new TooLarge();
                }
                if (!begun) {
                    begun = true;
                    context.begun();
                }
                if (piece.isAnswer()) {
                    context.text(piece.text());
                }
            }
        } catch (Exception e) {
            abandoned = true;
            close();
            throw e;
        }
    }

    /** LangChain4j hands over a stream that merely stopped as if it were whole. */
    private static ChatResponse complete(ChatResponse response) throws EOFException {
        if (response.finishReason() == null && response.tokenUsage() == null) {
            throw new EOFException("the stream ended before the reply did");
        }
        return response;
    }

    private void close() {
        StreamingHandle open = handle;
        try {
            if (open != null) {
                open.cancel();
            }
        } catch (UnsupportedFeatureException cannotBeClosed) {
            // The rest of the stream is dropped as it comes.
        }
    }

    private void piece(@Nullable String text, boolean isAnswer, @Nullable StreamingHandle from) {
        handle = from;
        if (abandoned) {
            close();
        } else if (text != null && !text.isEmpty()) {
            events.add(new Piece(text, isAnswer));
        }
    }

    @Override
    public void onPartialResponse(String text) {
        piece(text, true, null);
    }

    @Override
    public void onPartialResponse(PartialResponse partial, PartialResponseContext context) {
        piece(partial.text(), true, context.streamingHandle());
    }

    @Override
    public void onPartialThinking(PartialThinking partial) {
        piece(partial.text(), false, null);
    }

    @Override
    public void onPartialThinking(PartialThinking partial, PartialThinkingContext context) {
        piece(partial.text(), false, context.streamingHandle());
    }

    @Override
    public void onPartialToolCall(PartialToolCall partial) {
        piece(partial.partialArguments(), false, null);
    }

    @Override
    public void onPartialToolCall(PartialToolCall partial, PartialToolCallContext context) {
        piece(partial.partialArguments(), false, context.streamingHandle());
    }

    @Override
    public void onCompleteResponse(ChatResponse response) {
        events.add(new Whole(response));
    }

    @Override
    public void onError(Throwable error) {
        events.add(new Failed(error));
    }
}
