package dev.agentharness.memory;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.agentharness.core.Caller;
import dev.agentharness.core.Page;
import dev.agentharness.core.error.StoreException;
import dev.agentharness.llm.EmbeddingModel;
import dev.agentharness.testkit.TestClock;
import java.io.BufferedReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.lucene.util.VectorUtil;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What long-term memory does on either index. */
abstract class LongTermContract {
    static final Caller ANN = Caller.of("acme", "ann");
    static final Caller BOB = Caller.of("acme", "bob");
    static final Caller OTHER_ANN = Caller.of("globex", "ann");
    static final MemoryScope ANNS = MemoryScope.of(ANN);
    static final Lesson PRINTER = Lesson.of("repair", "The printer jams when the tray is too full", "printer");
    static final Lesson VPN = Lesson.of("access", "The VPN needs a new certificate each year", "VPN");

    final TestClock clock = TestClock.manual();
    private final List<LongTermMemory> opened = new ArrayList<>();

    /** A folder or a JDBC address, new for each test. */
    abstract String address();

    abstract LongTermMemory.Builder store();

    abstract void raiseStoredVersion() throws Exception;

    LongTermMemory open(UnaryOperator<LongTermMemory.Builder> settings) {
        LongTermMemory memory = settings.apply(store().clock(clock)).open();
        opened.add(memory);
        return memory;
    }

    LongTermMemory with(EmbeddingModel model) {
        return open(builder -> model == null ? builder : builder.embeddings(model));
    }

    @AfterEach
    void close() {
        opened.forEach(LongTermMemory::close);
    }

    static List<Lesson> lessons(List<Match> matches) {
        return matches.stream().map(match -> match.entry().lesson()).toList();
    }

    static List<Lesson> numbered(int count, String words) {
        return IntStream.range(0, count)
                .mapToObj(i -> Lesson.of("note", words + " " + i))
                .toList();
    }

    @Test
    void theRealModelFindsWhatSharesNoWord() {
        LongTermMemory memory = with(Models.miniLm());
        memory.remember(ANN, List.of(PRINTER, VPN));

        assertThat(memory.search(ANNS, "paper stuck in the copier", 5, SearchMode.TEXT))
                .isEmpty();
        assertThat(lessons(memory.search(ANNS, "paper stuck in the copier", 5))).containsExactly(PRINTER, VPN);
        for (String query : List.of("cannot log in from home", "remote network login has expired")) {
            float[] asked = Models.miniLm().embed(query);
            List<Match> found = memory.search(ANNS, query, 2, SearchMode.VECTOR);
            assertThat(found)
                    .hasSize(2)
                    .isSortedAccordingTo(
                            Comparator.comparingDouble(Match::score).reversed())
                    .allSatisfy(match -> assertThat(match.score())
                            .isCloseTo(
                                    VectorUtil.cosine(
                                            asked,
                                            Models.miniLm()
                                                    .embed(match.entry()
                                                            .lesson()
                                                            .text())),
                                    within(1e-5)));
        }
    }

    @Test
    void withNoModelItSearchesByText() {
        LongTermMemory memory = with(null);
        memory.remember(ANN, List.of(PRINTER, VPN));

        assertThat(lessons(memory.search(ANNS, "Jammed PRINTERS", 5))).containsExactly(PRINTER);
        assertThat(memory.search(ANNS, "the", 5)).isEmpty();
        assertThatThrownBy(() -> memory.search(ANNS, "printer", 5, SearchMode.VECTOR))
                .hasMessageContaining("needs an embedding model");
    }

    @Test
    void textScoresAreBm25OverTheScopeAlone() {
        LongTermMemory memory = with(null);
        memory.remember(
                ANN, List.of(Lesson.of("x", "red red fox"), Lesson.of("x", "red"), Lesson.of("x", "blue whale")));
        memory.remember(OTHER_ANN, numbered(20, "red fox fox"));
        double red = Math.log(1 + 1.5 / 2.5);
        double fox = Math.log(1 + 2.5 / 1.5);
        double longer = 1.2 * (0.25 + 0.75 * 4 / 3);

        List<Match> found = memory.search(ANNS, "red fox", 5);

        assertThat(found).hasSize(2);
        assertThat(found.get(0).score()).isCloseTo(red * 2 / (2 + longer) + fox / (1 + longer), within(1e-5));
        assertThat(found.get(1).score()).isCloseTo(red / (1 + 1.2 * (0.25 + 0.75 * 2 / 3)), within(1e-5));
    }

    @ParameterizedTest
    @ValueSource(ints = {1536, 3072})
    void largeVectorsWork(int dimensions) {
        LongTermMemory memory = with(Models.random(dimensions, 1));
        memory.remember(ANN, List.of(PRINTER, VPN));

        Match best = memory.search(ANNS, VPN.text(), 1, SearchMode.VECTOR).get(0);

        assertThat(best.entry().lesson()).isEqualTo(VPN);
        assertThat(best.score()).isCloseTo(1, within(1e-4));
        assertThat(memory.search(ANNS, VPN.text(), 1, SearchMode.HYBRID).get(0).score())
                .isCloseTo(1, within(1e-4));
    }

    @ParameterizedTest
    @EnumSource(SearchMode.class)
    void aSmallScopeGetsItsOwnEntriesAndNoOthers(SearchMode mode) {
        LongTermMemory memory = with(Models.random(32, 1));
        memory.remember(OTHER_ANN, numbered(300, "printer jams"));
        memory.remember(BOB, numbered(2, "printer jams"));
        memory.remember(ANN, PRINTER);

        assertThat(lessons(memory.search(ANNS, "printer jams", 10, mode))).containsExactly(PRINTER);
        assertThat(memory.search(MemoryScope.wholeTenant("acme"), "printer jams", 10, mode))
                .extracting(match -> match.entry().user())
                .containsExactlyInAnyOrder("ann", "bob", "bob");
        assertThat(memory.search(MemoryScope.of(Caller.ANONYMOUS), "printer jams", 10, mode))
                .isEmpty();
    }

    @Test
    void usersShareOnlyWhenAsked() {
        with(null).remember(ANN, PRINTER);

        assertThat(with(null).recall(BOB, "printer", 5)).isEmpty();
        LongTermMemory shared = open(LongTermMemory.Builder::sharedWithinTenant);
        assertThat(lessons(shared.recall(BOB, "printer", 5))).containsExactly(PRINTER);
        assertThat(shared.recall(OTHER_ANN, "printer", 5)).isEmpty();
    }

    @Test
    void textStaysText() {
        LongTermMemory memory = with(Models.random(8, 1));
        List<String> odd =
                List.of("O'Brien; --", "100% \\ {a,\"b\"}", "NULL", "*:* OR (", "打印机", "caf\u00e9 \ud83d\ude00", "");
        for (String name : odd) {
            Caller caller = Caller.of(name, name);
            Lesson lesson = Lesson.of("odd", name + " \0 \ud83d\n end");
            memory.remember(caller, lesson);

            for (SearchMode mode : SearchMode.values()) {
                assertThat(lessons(memory.search(MemoryScope.of(caller), lesson.conclusion(), 5, mode)))
                        .containsExactly(lesson);
            }
        }
        assertThat(memory.search(MemoryScope.wholeTenant(odd.get(5)), "CAFE\u0301", 5, SearchMode.TEXT))
                .hasSize(1);
        String document =
                IntStream.range(0, 100_000).mapToObj(Integer::toString).collect(Collectors.joining(" ", "end ", ""));
        assertThat(memory.search(MemoryScope.wholeTenant(""), document, 5)).hasSize(1);
    }

    @Test
    void badInputIsRefusedByName() {
        LongTermMemory memory = with(null);

        assertThatThrownBy(() -> memory.remember(ANN, List.of(VPN, Lesson.of("x", "y".repeat(2_001)))))
                .hasMessageContaining("conclusion");
        assertThatThrownBy(() -> memory.remember(Caller.of("acme", "\ud83d"), VPN))
                .hasMessageContaining("A user");
        assertThatThrownBy(() -> memory.search(ANNS, "x", 0)).hasMessageContaining("from 1 to 1000");
        assertThatThrownBy(() -> memory.list(ANNS, "x", 1)).hasMessageContaining("after");
        assertThatThrownBy(() -> with(texts -> List.of(new float[] {Float.NaN})).remember(ANN, VPN))
                .hasMessageContaining("not finite");
        assertThat(memory.list(ANNS, null, 5)).isEmpty();
    }

    @Test
    void nearDuplicatesMergeAndTheNewerWordsStay() {
        LongTermMemory memory = with(Models.miniLm());
        MemoryEntry first = memory.remember(ANN, PRINTER);
        clock.advance(Duration.ofDays(1));

        assertThat(memory.remember(ANN, List.of(PRINTER, PRINTER)))
                .extracting(MemoryEntry::id)
                .containsOnly(first.id());
        Lesson reworded = Lesson.of("repair", "The printer jams whenever the tray is very full", "Printer");
        assertThat(memory.remember(ANN, reworded).expiresAt()).isAfter(first.expiresAt());
        assertThat(memory.list(ANNS, null, 5)).extracting(MemoryEntry::lesson).containsExactly(reworded);
        assertThat(memory.remember(BOB, reworded).id()).isNotEqualTo(first.id());
    }

    @Test
    void likeWordsAboutOtherThingsDoNotMerge() {
        LongTermMemory memory = with(Models.miniLm());
        String paid = " was paid in full, on time, by bank transfer, after one polite reminder from accounts";
        List<Lesson> lessons = List.of(
                Lesson.of("billing", "Invoice 17" + paid, "Initech"),
                Lesson.of("billing", "Invoice 18" + paid, "Initech"),
                Lesson.of("billing", "Invoice 17" + paid, "Hooli"),
                Lesson.of("billing", "Invoice 17 had a wrong address", "Hooli"),
                Lesson.of("billing", "Ann" + paid),
                Lesson.of("billing", "Bob" + paid),
                Lesson.of("billing", "Money was sent to Ann"),
                Lesson.of("billing", "Money was sent by Ann"));
        memory.remember(ANN, lessons);

        assertThat(memory.list(ANNS, null, 10))
                .extracting(MemoryEntry::lesson)
                .containsExactlyInAnyOrderElementsOf(lessons);
    }

    @Test
    void entriesExpire() {
        LongTermMemory memory =
                open(builder -> builder.embeddings(Models.random(8, 1)).timeToLive(Duration.ofDays(2)));
        memory.remember(ANN, PRINTER);
        clock.advance(Duration.ofDays(1));
        memory.remember(ANN, VPN);
        clock.advance(Duration.ofDays(1));

        for (SearchMode mode : SearchMode.values()) {
            assertThat(lessons(memory.search(ANNS, "printer VPN", 5, mode))).containsExactly(VPN);
        }
        assertThat(memory.list(ANNS, null, 5)).hasSize(1);
        assertThat(memory.eraseExpired()).isEqualTo(1);
        assertThat(memory.eraseExpired()).isZero();
    }

    @Test
    void entriesAreListedInPagesAndErased() {
        LongTermMemory memory = with(null);
        memory.remember(ANN, numbered(4, "old"));
        clock.advance(Duration.ofSeconds(1));
        MemoryEntry newest = memory.remember(ANN, VPN);
        memory.remember(BOB, VPN);
        memory.remember(OTHER_ANN, VPN);

        Page<MemoryEntry> first = memory.list(ANNS, null, 3);
        Page<MemoryEntry> second = memory.list(ANNS, first.next().orElseThrow(), 2);
        assertThat(first).hasSize(3).startsWith(newest);
        assertThat(second).hasSize(2).doesNotContainAnyElementsOf(first);
        assertThat(second.next()).isEmpty();
        assertThat(memory.erase(MemoryScope.of(OTHER_ANN), newest.id())).isFalse();
        assertThat(memory.erase(ANNS, newest.id())).isTrue();
        assertThat(memory.erase(ANNS)).isEqualTo(4);
        assertThat(memory.list(MemoryScope.wholeTenant("acme"), null, 5))
                .extracting(MemoryEntry::user)
                .containsExactly("bob");
        assertThat(memory.erase(MemoryScope.wholeTenant("acme"))).isEqualTo(1);
        assertThat(memory.list(MemoryScope.of(OTHER_ANN), null, 5)).hasSize(1);
    }

    /** Another model of the same name and size, one of another size, and none. */
    @ParameterizedTest
    @ValueSource(ints = {64, 32, 0})
    void aChangedModelIsDetectedAndReindexed(int earlier) {
        LongTermMemory old = with(earlier == 0 ? null : Models.random(earlier, 1));
        old.remember(ANN, numbered(150, "filler"));
        MemoryEntry stored = old.remember(ANN, VPN);
        assertThat(old.needsReindex()).isFalse();
        LongTermMemory memory = with(Models.random(64, 2));
        memory.remember(ANN, PRINTER);

        assertThat(memory.needsReindex()).isTrue();
        assertThatThrownBy(() -> memory.search(ANNS, "VPN", 1)).hasMessageContaining("reindex()");
        assertThat(memory.search(ANNS, "VPN", 1, SearchMode.TEXT)).hasSize(1);
        assertThat(memory.reindex()).isEqualTo(151);
        assertThat(with(Models.random(64, 2)).needsReindex()).isFalse();
        assertThat(memory.search(ANNS, VPN.text(), 1, SearchMode.VECTOR).get(0).entry())
                .isEqualTo(stored);
    }

    @Test
    void reindexingDoesNotBringBackWhatWasErasedMeanwhile() {
        LongTermMemory plain = with(null);
        plain.remember(ANN, VPN);
        LongTermMemory memory = with(texts -> {
            if (texts.contains(VPN.text())) {
                plain.erase(ANNS);
            }
            return Models.random(8, 1).embed(texts);
        });

        assertThat(memory.reindex()).isZero();
        assertThat(memory.list(ANNS, null, 5)).isEmpty();
    }

    @Test
    void instancesThatWriteTogetherLoseAndDoubleNothing() {
        List<LongTermMemory> both = List.of(with(null), with(null));
        List<Lesson> lessons = numbered(8, "same");

        both.stream()
                .map(memory -> CompletableFuture.runAsync(
                        () -> lessons.forEach(lesson -> memory.remember(ANN, lesson)),
                        task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);

        assertThat(both.get(0).list(ANNS, null, 50))
                .extracting(MemoryEntry::lesson)
                .containsExactlyInAnyOrderElementsOf(lessons);
    }

    @Test
    void aNewerFormatIsRefused() throws Exception {
        with(null).remember(ANN, VPN);
        raiseStoredVersion();

        assertThatThrownBy(() -> with(null))
                .isInstanceOf(StoreException.class)
                .hasMessageContaining("Upgrade the library");
    }

    @Test
    void anAcknowledgedEntrySurvivesAKill() throws Exception {
        Process child = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Remembering.class.getName(),
                        address())
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        List<String> acknowledged;
        try (BufferedReader lines = child.inputReader(UTF_8)) {
            acknowledged = lines.lines()
                    .filter(line -> line.matches("[0-9a-f]{32}"))
                    .limit(15)
                    .toList();
            child.destroyForcibly().waitFor();
        } finally {
            child.destroyForcibly();
        }
        LongTermMemory memory = with(null);

        assertThat(acknowledged).hasSize(15);
        assertThat(memory.list(ANNS, null, 1_000)).extracting(MemoryEntry::id).containsAll(acknowledged);
        memory.remember(ANN, VPN);
        assertThat(lessons(memory.search(ANNS, "VPN", 1))).containsExactly(VPN);
    }
}
