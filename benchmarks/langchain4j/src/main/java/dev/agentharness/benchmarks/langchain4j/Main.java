package dev.agentharness.benchmarks.langchain4j;

import dev.agentharness.benchmarks.common.Contender;
import dev.agentharness.benchmarks.common.Work;
import dev.langchain4j.agent.tool.P;
import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.http.client.jdk.JdkHttpClient;
import dev.langchain4j.model.openai.OpenAiChatModel;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.SystemMessage;
import java.net.http.HttpClient;
import java.util.List;

/** The agent loop, with HTTP/1.1 pinned and the JDK client's tasks run inline; or with the argument {@code apache}, on that client. */
public final class Main {
    public interface Assistant {
        @SystemMessage(Work.SYSTEM)
        String chat(String question);
    }

    private Main() {}

    public static void main(String[] args) throws Exception {
        Contender.serve(steps -> {
            OpenAiChatModel model = OpenAiChatModel.builder()
                    .baseUrl(Work.modelUrl())
                    .apiKey("unused")
                    .modelName("steps-" + steps)
                    .httpClientBuilder(
                            List.of(args).contains("apache")
                                    ? new ApacheClient()
                                    : JdkHttpClient.builder()
                                            .httpClientBuilder(HttpClient.newBuilder()
                                                    .version(HttpClient.Version.HTTP_1_1)
                                                    .executor(Runnable::run)))
                    .build();
            Assistant assistant = AiServices.builder(Assistant.class)
                    .chatModel(model)
                    .tools(new Tools())
                    .build();
            return () -> Work.expectAnswer(steps, assistant.chat(Work.QUESTION));
        });
    }

    /** The model calls the first of these alone. */
    public static final class Tools {
        @Tool("Look up a record by its key")
        public String lookup(@P("the key of the record") String key) {
            return Work.lookup(key);
        }

        @Tool("Search records by free text")
        public void search(@P("the search text") String query, @P("the most results to return") int limit) {}

        @Tool("Get the weather for a city")
        public void weather(@P("the name of the city") String city) {}

        @Tool("Convert an amount to another currency")
        public void convert(@P("the amount") double amount, @P("the target currency") String currency) {}

        @Tool("Create a support ticket")
        public void createTicket(@P("a short title") String title, @P("the full description") String body) {}

        @Tool("Close a support ticket")
        public void closeTicket(@P("the id of the ticket") String id) {}

        @Tool("Send a mail message")
        public void sendMail(@P("the recipient") String to, @P("the message") String text) {}

        @Tool("Translate a text")
        public void translate(@P("the text") String text, @P("the target language") String language) {}
    }
}
