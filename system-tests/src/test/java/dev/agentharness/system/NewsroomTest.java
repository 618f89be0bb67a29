package dev.agentharness.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunFilter;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.event.RunEvent;
import dev.agentharness.examples.team.Newsroom;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.ChatReply;
import dev.agentharness.llm.Message;
import dev.agentharness.llm.StopReason;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class NewsroomTest {
    @TempDir
    Path folder;

    private static ChatModel model(String says) {
        return (request, context) -> ChatReply.of(
                Message.assistant(says + "(" + request.messages().get(1).text() + ")"),
                StopReason.COMPLETE,
                null,
                "rules");
    }

    /** A researcher's process. With "stall", it stops in the middle of its first question. */
    public static void main(String[] args) throws InterruptedException {
        Flow<Integer, Integer> researcher = new Newsroom((request, context) -> {
                    System.out.println("researching");
                    while (args[1].equals("stall")) {
                        LockSupport.park();
                    }
                    return model("notes").chat(request, context);
                })
                .researcher();
        Stores.at(args[0]).runtime().flows(researcher).build().start(researcher, 3, RunOptions.id("member"));
        Thread.sleep(Long.MAX_VALUE);
    }

    @ParameterizedTest
    @EnumSource(names = {"SQLITE", "POSTGRES"})
    void theWriterFinishesInOneProcessThoughTheResearcherIsKilledInAnother(Stores.Kind kind) throws Exception {
        Stores stores = Stores.create(kind, folder);
        Flow<String, String> writer = new Newsroom(model("article")).writer();
        try (HarnessRuntime runtime = stores.runtime().build()) {
            List<RunHandle<String>> runs = Stream.of("owls", "bees", "yaks")
                    .map(subject -> runtime.start(writer, subject))
                    .toList();
            try (Child doomed = Child.start(NewsroomTest.class, stores.address(), "stall")) {
                doomed.await("researching");
            }
            try (Child unused = Child.start(NewsroomTest.class, stores.address(), "work")) {
                OnEveryStore.eventually(() -> runtime.list(RunFilter.all().status(RunStatus.COMPLETED))
                                .items()
                                .size()
                        == 4);
            }
            assertThat(runs)
                    .extracting(run -> run.result().output())
                    .containsExactly("article(notes(owls))", "article(notes(bees))", "article(notes(yaks))");
            assertThat(runtime.handle("member").history())
                    .extracting(RunEvent::type)
                    .contains(EventType.RUN_RECOVERED);
        }
    }
}
