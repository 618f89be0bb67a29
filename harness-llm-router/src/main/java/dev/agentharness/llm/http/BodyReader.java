package dev.agentharness.llm.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a reply's body as one JSON document or as server-sent events, holding no more than a limit in memory. */
public final class BodyReader {
    /** An event's name, which may be empty, and its data. */
    public record Event(String name, byte[] data) {}

    /** More than the limit would have to be held. */
    public static final class TooLarge extends IOException {
        private static final long serialVersionUID = 1L;

        public TooLarge(int limit) {
            super("the reply is over the limit of " + limit + " bytes (Limits.maxValueBytes)");
        }
    }

    private static final byte[] DATA = "data:".getBytes(UTF_8);
    private static final byte[] EVENT = "event:".getBytes(UTF_8);

    private final InputStream in;
    private final int limit;
    private byte[] buffer = new byte[1024];
    private int position;
    private int end;
    private boolean afterCarriageReturn;
    private boolean unterminated;

    public BodyReader(InputStream in, int limit) {
        this.in = in;
        this.limit = limit;
    }

    /** The first byte that is not white space or a byte-order mark, or -1. Servers label bodies wrongly too often to ask. */
    public int peek() throws IOException {
        for (; position < end || fill(); position++) {
            int next = buffer[position] & 0xff;
            if (next > ' ' && next != 0xEF && next != 0xBB && next != 0xBF) {
                return next;
            }
        }
        return -1;
    }

    /** The rest of the body; {@code progress} is told whenever some arrives. */
    public byte[] rest(Runnable progress) throws IOException {
        do {
            progress.run();
        } while (fill());
        return Arrays.copyOfRange(buffer, position, end);
    }

    /** The next event that has data, or null at the end. A last event need not be followed by a blank line. */
    public @Nullable Event next() throws IOException {
        String name = "";
        ByteArrayOutputStream data = new ByteArrayOutputStream(0);
        for (int length = nextLine(); length >= 0; length = nextLine()) {
            int start = position;
            position += length + (unterminated ? 0 : 1);
            if (length == 0 && data.size() > 0) {
                break;
            } else if (length == 0) {
                name = "";
            } else if (startsWith(start, length, DATA)) {
                int skip = DATA.length + (length > DATA.length && buffer[start + DATA.length] == ' ' ? 1 : 0);
                if (data.size() > 0) {
                    data.write('\n');
                }
                data.write(buffer, start + skip, length - skip);
                checkSize(data.size());
            } else if (startsWith(start, length, EVENT)) {
                name = new String(buffer, start + EVENT.length, length - EVENT.length, UTF_8).strip();
            } else if (buffer[start] != ':' && isDebris(new String(buffer, start, length, UTF_8))) {
                // Unknown fields are to be ignored, but skipping this one could leave a hole in a call's arguments.
                throw new IOException("the event stream is damaged");
            }
        }
        return data.size() == 0 ? null : new Event(name, data.toByteArray());
    }

    /** The length of the line at {@code position}, which may end in LF, CRLF or CR; -1 at the end of the body. */
    private int nextLine() throws IOException {
        if (afterCarriageReturn && (position < end || fill()) && buffer[position] == '\n') {
            position++;
        }
        afterCarriageReturn = false;
        for (int length = 0; ; length++) {
            if (position + length == end && !fill()) {
                unterminated = true;
                return length == 0 ? -1 : length;
            }
            byte next = buffer[position + length];
            if (next == '\n' || next == '\r') {
                afterCarriageReturn = next == '\r';
                return length;
            }
        }
    }

    private static boolean isDebris(String line) {
        return line.contains("{\"")
                || !(line.isBlank()
                        || line.contains(":")
                        || List.of("data", "event", "id").contains(line));
    }

    private boolean startsWith(int start, int length, byte[] prefix) {
        return length >= prefix.length && Arrays.equals(buffer, start, start + prefix.length, prefix, 0, prefix.length);
    }

    private boolean fill() throws IOException {
        checkSize(end - position);
        if (end == buffer.length) {
            int held = end - position;
            buffer = Arrays.copyOfRange(
                    buffer, position, position + (int) Math.min(limit + 1024L, Math.max(buffer.length, 2L * held)));
            position = 0;
            end = held;
        }
        int count = in.read(buffer, end, buffer.length - end);
        end += Math.max(count, 0);
        return count > 0;
    }

    private void checkSize(int size) throws TooLarge {
        if (size > limit) {
            throw new TooLarge(limit);
        }
    }
}
