package dev.agentharness.cli;

import dev.agentharness.core.Effect;
import dev.agentharness.core.json.Sensitive;
import dev.agentharness.skills.BaseSkill;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillContext;
import dev.agentharness.skills.SkillSpec;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.jspecify.annotations.Nullable;

/** A write for cashiers, whose outcome is unknown for the order "lost". */
public final class Charge extends BaseSkill<Charge.Order, String> {
    public record Order(String order, @Sensitive @Nullable String card) {}

    public Charge() {
        super(SkillSpec.of("charge", "Charges an order", Effect.AT_MOST_ONCE).withRoles("cashier"));
    }

    @Override
    protected String doExecute(Order in, SkillContext context) throws IOException {
        System.out.println("printed by a skill");
        if (in.order().equals("lost")) {
            throw new IOException("The connection broke");
        }
        return "paid by " + context.caller().user() + " of " + context.caller().tenant();
    }

    static void writeJar(Path folder) throws IOException {
        try (ZipOutputStream jar = new ZipOutputStream(
                Files.newOutputStream(Files.createDirectories(folder).resolve("charge.jar")))) {
            jar.putNextEntry(new ZipEntry("META-INF/services/" + Skill.class.getName()));
            jar.write(Charge.class.getName().getBytes(StandardCharsets.UTF_8));
            for (Class<?> type : List.of(Charge.class, Order.class)) {
                String name = type.getName().replace('.', '/') + ".class";
                jar.putNextEntry(new ZipEntry(name));
                try (InputStream in = type.getResourceAsStream("/" + name)) {
                    in.transferTo(jar);
                }
            }
        }
    }
}
