package dev.agentharness.system;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses MAIN = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("dev.agentharness");

    @Test
    void arrowsNeverPointBack() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .layer("core")
                .definedBy("dev.agentharness.core..")
                .layer("skills")
                .definedBy("dev.agentharness.skills..")
                .layer("llm")
                .definedBy("dev.agentharness.llm..")
                .layer("loop")
                .definedBy("dev.agentharness.loop..")
                .layer("graph")
                .definedBy("dev.agentharness.graph..")
                .layer("outside")
                .definedBy("dev.agentharness.testkit..", "dev.agentharness.examples..")
                .whereLayer("core")
                .mayNotAccessAnyLayer()
                .whereLayer("skills")
                .mayOnlyAccessLayers("core")
                .whereLayer("llm")
                .mayOnlyAccessLayers("core")
                .whereLayer("loop")
                .mayOnlyAccessLayers("core", "skills", "llm")
                .whereLayer("graph")
                .mayOnlyAccessLayers("core", "skills", "llm", "loop")
                .check(MAIN);
    }

    @Test
    void packagesHaveNoCycles() {
        slices().matching("dev.agentharness.(**)").should().beFreeOfCycles().check(MAIN);
    }

    @Test
    void staticFieldsAreFinal() {
        fields().that().areStatic().should().beFinal().check(MAIN);
    }
}
