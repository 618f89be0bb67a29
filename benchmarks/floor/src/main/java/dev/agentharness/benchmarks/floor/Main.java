package dev.agentharness.benchmarks.floor;

import dev.agentharness.benchmarks.common.Contender;
import dev.agentharness.benchmarks.common.Work;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The loop by hand on our HTTP client and JSON library, each message encoded once: no journal, checks, limits or router. */
public final class Main {
    private static final JsonMapper JSON = new JsonMapper();

    /** Each is a name, a description, and then its parameters and theirs. */
    private static final String TOOLS = """
        lookup;Look up a record by its key;key;the key of the record
        search;Search records by free text;query;the search text;limit;the most results to return
        weather;Get the weather for a city;city;the name of the city
        convert;Convert an amount to another currency;amount;the amount;currency;the target currency
        createTicket;Create a support ticket;title;a short title;body;the full description
        closeTicket;Close a support ticket;id;the id of the ticket
        sendMail;Send a mail message;to;the recipient;text;the message
        translate;Translate a text;text;the text;language;the target language""";

    private Main() {}

    public static void main(String[] args) throws Exception {
        CloseableHttpClient http = HttpClients.createMinimal(PoolingHttpClientConnectionManagerBuilder.create()
                .setMaxConnPerRoute(100)
                .setMaxConnTotal(100)
                .build());
        URI url = URI.create(Work.modelUrl() + "/chat/completions");
        Contender.serve(steps -> {
            byte[] opening = opening(steps);
            return () -> Work.expectAnswer(steps, answer(http, url, opening));
        });
    }

    private static String answer(CloseableHttpClient http, URI url, byte[] opening) throws IOException {
        ByteArrayOutputStream history = new ByteArrayOutputStream();
        history.writeBytes(opening);
        while (true) {
            byte[] body = Arrays.copyOf(history.toByteArray(), history.size() + 2);
            body[body.length - 2] = ']';
            body[body.length - 1] = '}';
            HttpPost post = new HttpPost(url);
            post.setHeader("Authorization", "Bearer unused");
            post.setEntity(new ByteArrayEntity(body, ContentType.APPLICATION_JSON));
            JsonNode message = http.execute(
                            post, reply -> JSON.readTree(reply.getEntity().getContent()))
                    .path("choices")
                    .path(0)
                    .path("message");
            JsonNode call = message.path("tool_calls").path(0);
            if (call.isMissingNode()) {
                return message.path("content").asString();
            }
            String key = JSON.readTree(call.path("function").path("arguments").asString())
                    .path("key")
                    .asString();
            for (JsonNode next :
                    List.of(message, message("tool", Work.lookup(key)).set("tool_call_id", call.path("id")))) {
                history.write(',');
                history.writeBytes(JSON.writeValueAsBytes(next));
            }
        }
    }

    /** The first request, without the end of its list of messages. */
    private static byte[] opening(int steps) {
        ObjectNode request = JSON.createObjectNode().put("model", "steps-" + steps);
        TOOLS.lines().map(line -> line.split(";", -1)).forEach(words -> {
            ObjectNode parameters = request.withArrayProperty("tools")
                    .addObject()
                    .put("type", "function")
                    .putObject("function")
                    .put("name", words[0])
                    .put("description", words[1])
                    .putObject("parameters")
                    .put("type", "object");
            for (int i = 2; i < words.length; i += 2) {
                parameters
                        .withObjectProperty("properties")
                        .putObject(words[i])
                        .put("type", "string")
                        .put("description", words[i + 1]);
            }
        });
        request.putArray("messages").add(message("system", Work.SYSTEM)).add(message("user", Work.QUESTION));
        byte[] whole = JSON.writeValueAsBytes(request);
        return Arrays.copyOf(whole, whole.length - 2);
    }

    private static ObjectNode message(String role, String content) {
        return JSON.createObjectNode().put("role", role).put("content", content);
    }
}
