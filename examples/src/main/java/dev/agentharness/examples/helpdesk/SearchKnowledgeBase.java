package dev.agentharness.examples.helpdesk;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.agentharness.core.Effect;
import dev.agentharness.skills.BaseSkill;
import dev.agentharness.skills.SkillContext;
import jakarta.validation.constraints.NotBlank;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Finds the article that shares the most words with a query. It is listed for {@code SkillRegistry.discover()}. */
public final class SearchKnowledgeBase extends BaseSkill<SearchKnowledgeBase.Query, List<SearchKnowledgeBase.Article>> {
    public record Query(
            @NotBlank @JsonPropertyDescription("A few words about the problem")
            String query) {}

    public record Article(String title, String steps) {}

    private static final Map<Set<String>, Article> ARTICLES = Map.of(
            Set.of("vpn", "remote", "home", "tunnel"),
                    new Article(
                            "Connecting to the VPN",
                            "Open the VPN client, choose the Office profile, and confirm the prompt on your phone."),
            Set.of("password", "forgot", "expired", "login"),
                    new Article(
                            "Changing your password",
                            "Choose Forgot password on the sign-in page, and follow the link that is sent to your phone."),
            Set.of("printer", "print", "printing", "scan"),
                    new Article(
                            "Adding a printer",
                            "Open Settings, then Printers, and add the printer that is named after your floor."),
            Set.of("wifi", "wi", "wireless", "guest"),
                    new Article("Guest Wi-Fi", "Ask reception for a day pass, then join the Guest network."));

    public SearchKnowledgeBase() {
        super(HelpDeskSkills.spec("kb_search", "Searches the IT knowledge base", Effect.READ_ONLY));
    }

    @Override
    protected List<Article> doExecute(Query input, SkillContext context) {
        List<String> words = List.of(input.query().toLowerCase(Locale.ROOT).split("\\W+", -1));
        Function<Set<String>, Long> shared =
                keywords -> words.stream().filter(keywords::contains).count();
        return ARTICLES.entrySet().stream()
                .filter(article -> shared.apply(article.getKey()) > 0)
                .sorted(Comparator.comparing(
                                (Map.Entry<Set<String>, Article> article) -> -shared.apply(article.getKey()))
                        .thenComparing(article -> article.getValue().title()))
                .limit(1)
                .map(Map.Entry::getValue)
                .toList();
    }
}
