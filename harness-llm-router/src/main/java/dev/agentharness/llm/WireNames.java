package dev.agentharness.llm;

import dev.agentharness.core.store.Hashes;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Tool names and call ids in forms that providers accept. Each mapping is a pure function, so prefixes stay cacheable. */
final class WireNames {
    private static final int MAX_NAME = 64;
    private static final int MAX_ID = 40;
    private static final int SHORT_ID = 9;

    private WireNames() {}

    static String tool(String name) {
        if (isPlain(name, MAX_NAME)) {
            return name;
        }
        // The hash keeps "a.b" apart from "a_b".
        String readable = name.replaceAll("[^a-zA-Z0-9_-]", "_");
        return readable.substring(0, Math.min(readable.length(), MAX_NAME - 9)) + "_"
                + Hashes.of(name).substring(0, 8);
    }

    static String toolFor(String wireName, List<ToolSpec> tools) {
        for (ToolSpec tool : tools) {
            if (tool(tool.name()).equals(wireName)) {
                return tool.name();
            }
        }
        return wireName;
    }

    static String callId(String id) {
        return isPlain(id, MAX_ID) ? id : shortId(id);
    }

    /** Nine letters and digits, which is all that some servers take. */
    static String shortCallId(String id) {
        return id.length() == SHORT_ID && id.chars().allMatch(WireNames::isAlphanumeric) ? id : shortId(id);
    }

    static Set<String> callIdsIn(List<Message> messages) {
        Set<String> ids = new HashSet<>();
        for (Message message : messages) {
            for (ToolCall call : message.calls()) {
                ids.add(call.id());
            }
        }
        return ids;
    }

    /** The server's id, unless it is blank or {@code taken} has it: real models repeat ids from turn to turn. */
    static String uniqueId(String given, Set<String> taken) {
        String id = given;
        while (id.isBlank() || !taken.add(id)) {
            id = shortId(id + " " + taken.size());
        }
        return id;
    }

    private static String shortId(String id) {
        return Hashes.of(id).substring(0, SHORT_ID);
    }

    private static boolean isPlain(String text, int maxLength) {
        for (int i = 0; i < text.length(); i++) {
            if (!isAlphanumeric(text.charAt(i)) && text.charAt(i) != '_' && text.charAt(i) != '-') {
                return false;
            }
        }
        return !text.isEmpty() && text.length() <= maxLength;
    }

    private static boolean isAlphanumeric(int c) {
        return c < 128 && Character.isLetterOrDigit(c);
    }
}
