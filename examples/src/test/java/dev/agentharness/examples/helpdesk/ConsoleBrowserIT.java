package dev.agentharness.examples.helpdesk;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.ColorScheme;
import dev.agentharness.console.Console;
import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.Recording;
import dev.agentharness.core.RunOptions;
import dev.agentharness.graph.Graph;
import dev.agentharness.llm.CallContext;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.ChatReply;
import dev.agentharness.llm.ChatRequest;
import dev.agentharness.llm.Message;
import dev.agentharness.llm.ModelException;
import dev.agentharness.llm.ModelRouter;
import dev.agentharness.llm.Price;
import dev.agentharness.llm.Route;
import dev.agentharness.llm.StopReason;
import dev.agentharness.llm.ToolCall;
import dev.agentharness.llm.Usage;
import dev.agentharness.loop.Agent;
import dev.agentharness.memory.Lesson;
import dev.agentharness.memory.LongTermMemory;
import dev.agentharness.testkit.Replay;
import dev.agentharness.testkit.ScriptedModel;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The console in Chromium, on the help desk. With {@code -Dscreenshots=DIR} it also saves every view, light and dark. */
class ConsoleBrowserIT {
    private static final String MARKUP = "<img src=x onerror=\"document.title='run'\"><b>stolen</b>";

    private static Playwright playwright;
    private static Browser browser;

    @TempDir
    Path folder;

    private final AtomicBoolean ticketRepliesAreLost = new AtomicBoolean();
    private final List<String> complaints = new ArrayList<>();
    private TicketService service;
    private HelpDeskSkills skills;
    private HarnessRuntime runtime;
    private Page page;
    private Console console;

    @BeforeAll
    static void launch() {
        playwright = Playwright.create(
                new Playwright.CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
        browser = playwright
                .chromium()
                .launch(new BrowserType.LaunchOptions()
                        .setExecutablePath(Path.of(System.getProperty("chromium", "/usr/bin/chromium")))
                        .setArgs(List.of(
                                "--disable-gpu",
                                "--disable-quic",
                                "--no-first-run",
                                "--disable-background-networking",
                                "--disable-component-update",
                                "--disable-sync",
                                "--no-proxy-server",
                                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")));
        com.microsoft.playwright.assertions.PlaywrightAssertions.setDefaultAssertionTimeout(20_000);
    }

    @AfterAll
    static void quit() {
        playwright.close();
    }

    @BeforeEach
    void open() throws Exception {
        service = new TicketService(
                folder.resolve("tickets.db"),
                collection -> ticketRepliesAreLost.get() && collection.equals("tickets")
                        ? TicketService.Fault.DROP_REPLY
                        : TicketService.Fault.NONE);
        skills = new HelpDeskSkills(service.address());
        runtime = HarnessRuntime.open(folder.resolve("runs.db"));
        page = browser.newPage(new Browser.NewPageOptions().setViewportSize(1360, 860));
        page.onPageError(complaints::add);
        page.onConsoleMessage(message -> {
            if (message.type().matches("error|warning") && !message.text().contains("status of 40")) {
                complaints.add(message.text());
            }
        });
        page.onRequest(request -> {
            if (!request.url().startsWith("http://127.0.0.1:")) {
                complaints.add("Loaded " + request.url());
            }
        });
    }

    @AfterEach
    void close() throws Exception {
        page.close();
        console.close();
        runtime.close();
        service.close();
        assertThat(complaints).isEmpty();
    }

    @Test
    void aTicketIsStartedWatchedResolvedRejectedApprovedAndForked() {
        ModelRouter model = ModelRouter.of(new StandInModel());
        Graph<Ticket> helpDesk = HelpDesk.graph(model, skills);
        console = Console.builder(runtime)
                .flows(helpDesk)
                .skills(skills.all())
                .models(model)
                .caller(Demo.CALLER)
                .start();
        page.navigate(console.url());
        assertThat(page.getByText("There are no runs yet.")).isVisible();
        assertThat(page.url()).doesNotContain(console.token());

        ticketRepliesAreLost.set(true);
        go("Try");
        page.getByLabel("user").fill("ann");
        press("Start");
        assertThat(page.locator(".problem")).containsText("text");
        page.getByLabel("text").fill("My phone was " + MARKUP);
        press("Start");
        assertThat(page.locator(".request h2")).hasText("Unknown outcome of ticket_create");
        shoot("try");
        page.locator("a.id").click();
        assertThat(page.locator(".node.current text")).hasText("open");
        assertThat(page.locator(".request")).containsText(MARKUP);
        shoot("run-unknown");

        ticketRepliesAreLost.set(false);
        String number = service.all("tickets").keySet().iterator().next();
        page.getByRole(AriaRole.TEXTBOX).fill(number);
        press("It was done");
        assertThat(page.locator(".node.current text")).hasText("review");

        page.getByLabel("No", new Page.GetByLabelOptions().setExact(true)).check();
        page.getByLabel("feedback").fill("Call security.");
        press("Send answer");
        assertThat(page.locator(".node.current text")).hasText("review ×2");
        go("Inbox");
        assertThat(page.locator(".request")).containsText("Call security.");
        assertThat(page.locator(".request")).containsText(MARKUP);
        page.getByLabel("Yes").check();
        press("Send answer");
        assertThat(page.getByText("Nothing waits for a person.")).isVisible();

        go("Runs");
        assertThat(page.locator("tbody .pill")).hasText("Completed");
        page.keyboard().press("j");
        page.keyboard().press("Enter");
        assertThat(page.locator(".inspector")).containsText(MARKUP);
        assertThat(page.locator("main img, main b")).hasCount(0);
        assertThat(page.locator(".edge.taken")).hasCount(12);
        assertThat(service.all("tickets")).hasSize(1);
        Replay.verify(
                page.waitForDownload(() -> press("Download as replay test")).path(), helpDesk);

        event("Node route#1").click();
        assertThat(page.locator(".inspector ins")).hasText("INCIDENT");
        shoot("run-state");
        press("Fork from here");
        page.getByLabel("New run id").fill("as-a-reset");
        Locator state = page.locator("dialog textarea");
        state.fill(state.inputValue().replace("INCIDENT", "PASSWORD"));
        shoot("fork");
        press("Fork");
        assertThat(page.locator("h1")).hasText("as-a-reset");
        assertThat(runtime.handle("as-a-reset").result().reason().path())
                .as(() -> new String(Recording.of(runtime.handle("as-a-reset")), UTF_8).replaceAll("\\s+", " "))
                .startsWith("reset#1/");
        assertThat(page.locator(".request h2")).hasText("Approve password_reset?");

        runtime.run(
                helpDesk,
                Ticket.of("ann", "My phone was stolen"),
                RunOptions.id("stolen-phone").caller(Demo.CALLER));
        go("Inbox");
        assertThat(page.locator(".request")).hasCount(2);
        shoot("inbox");
        press("Approve");
        assertThat(page.locator(".request h2").first()).containsText("Question");
        runtime.handle("as-a-reset").result();
        assertThat(service.all("resets")).hasSize(1);

        go("Runs");
        assertThat(page.locator("tbody tr")).hasCount(3);
        shoot("runs");
        page.getByLabel("Run id").fill("stolen-phone");
        page.keyboard().press("Enter");
        assertThat(page.locator("tbody tr")).hasCount(1);
        page.locator("a.id").click();
        event("Node open#1").click();
        assertThat(page.locator(".inspector")).containsText("What changed");
        shoot("run-waiting");
        press("Pause");
        press("Resume");
        press("Cancel…");
        press("Cancel the run");
        assertThat(page.locator(".name .pill")).hasText("Cancelled");

        go("Health");
        assertThat(page.locator(".models")).containsText("In rotation");
        assertThat(page.locator(".chart").first()).containsText("ticket_create");
        shoot("health");
        go("Skills");
        assertThat(page.locator("tbody tr")).hasCount(8);
        shoot("skills");
    }

    @Test
    void anAgentStreamsAndShowsItsFallbackAndItsConversation() {
        CountDownLatch seen = new CountDownLatch(1);
        ChatModel down = new ChatModel() {
            @Override
            public ChatReply chat(ChatRequest request, CallContext context) {
                return ScriptedModel.of(ScriptedModel.failure(ModelException.Kind.FALLBACK, "No credit left"))
                        .chat(request, context);
            }

            @Override
            public String name() {
                return "primary";
            }
        };
        ChatModel standby = new ChatModel() {
            @Override
            public ChatReply chat(ChatRequest request, CallContext context) {
                Message reply = Message.assistant("", ToolCall.of("1", "sla_query", "{\"ticket\":\"IT-1\"}"));
                if (request.messages().size() > 1) {
                    // Until the page shows it, since text reaches a listener from the moment it subscribes.
                    while (seen.getCount() > 0) {
                        context.text("<b>Eight</b> ");
                        LockSupport.parkNanos(100_000_000);
                    }
                    reply = Message.assistant("Eight hours.");
                }
                return ChatReply.of(reply, StopReason.COMPLETE, Usage.of(800, 100), name());
            }

            @Override
            public String name() {
                return "standby";
            }
        };
        ModelRouter model = ModelRouter.builder(Route.of(down).then(standby))
                .prices(Map.of("standby", Price.perMillion(2, 10)))
                .build();
        console = Console.builder(runtime)
                .flows(Agent.builder("assistant")
                        .model(model)
                        .skills(skills.all())
                        .build())
                .models(model)
                .caller(Demo.CALLER)
                .start();
        try {
            page.navigate(console.url());
            go("Try");
            page.getByLabel("Input").fill("When will IT-1 be answered?");
            press("Start");
            assertThat(page.locator(".live")).containsText("<b>Eight</b>");
            shoot("try-streaming");
            seen.countDown();
            assertThat(page.locator(".part")).containsText("Eight hours.");
            assertThat(page.locator(".live")).isEmpty();

            page.locator("a.id").click();
            event("Model standby").last().click();
            assertThat(page.locator(".inspector .bubble"))
                    .containsText(new String[] {"When will IT-1", "sla_query", "hours"});
            assertThat(page.locator(".inspector")).containsText("No credit left");
            assertThat(page.locator(".inspector")).containsText("cost 0.0026");
            shoot("run-agent");
            go("Health");
            assertThat(page.locator(".models section")).hasCount(2);
            shoot("health-fallback");
        } finally {
            seen.countDown();
        }
    }

    @Test
    void aLongRunIsPagedAndMemoryIsErasedAfterSigningIn() {
        AtomicBoolean busy = new AtomicBoolean(true);
        runtime.run(
                Flow.of("count", Long.class, Long.class, (from, run) -> {
                    for (int i = 0; i < 250; i++) {
                        run.step("step-" + i, Effect.READ_ONLY, Long.class, step -> {
                            if (busy.getAndSet(false)) {
                                throw new IOException("The line is busy");
                            }
                            return from;
                        });
                    }
                    return from;
                }),
                Long.MAX_VALUE,
                RunOptions.id("long/run"));
        try (LongTermMemory memory =
                LongTermMemory.lucene(folder.resolve("memory")).open()) {
            console = Console.builder(runtime).memory(memory).start();
            memory.remember(Demo.CALLER, Lesson.of("printing", "Restart the spooler before the printer.", "spooler"));
            page.navigate("http://127.0.0.1:" + console.port() + "/");
            page.getByLabel("Token").fill(console.token());
            shoot("sign-in");
            press("Sign in");
            page.locator("a.id").click();
            assertThat(page.locator(".pages")).containsText("153–252 of 252");
            assertThat(page.locator(".inspector")).containsText(String.valueOf(Long.MAX_VALUE));
            press("First");
            assertThat(page.locator(".event").first()).containsText("Run started");
            assertThat(page.locator(".event")).hasCount(100);
            event("after 1 failed").click();
            assertThat(page.locator(".inspector")).containsText("Attempt 1 The line is busy");
            shoot("run-long");

            go("Memory");
            assertThat(page.locator("tbody")).containsText("Restart the spooler");
            shoot("memory");
            press("Erase…");
            press("Erase");
            assertThat(page.getByText("Nothing is remembered here.")).isVisible();
        }
    }

    private void go(String view) {
        page.locator("nav a", new Page.LocatorOptions().setHasText(view)).click();
        assertThat(page.locator("main")).hasAttribute("data-view", view.toLowerCase(Locale.ROOT));
    }

    private void press(String button) {
        page.getByRole(
                        AriaRole.BUTTON,
                        new Page.GetByRoleOptions().setName(button).setExact(true))
                .click();
    }

    private Locator event(String title) {
        return page.locator("button.event", new Page.LocatorOptions().setHasText(title));
    }

    private void shoot(String name) {
        String target = System.getProperty("screenshots");
        for (ColorScheme scheme :
                target == null ? List.<ColorScheme>of() : List.of(ColorScheme.DARK, ColorScheme.LIGHT)) {
            page.emulateMedia(new Page.EmulateMediaOptions().setColorScheme(scheme));
            page.screenshot(new Page.ScreenshotOptions()
                    .setPath(Path.of(target, name + "-" + scheme.name().toLowerCase(Locale.ROOT) + ".png")));
        }
    }
}
