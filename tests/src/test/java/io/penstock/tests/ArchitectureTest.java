package io.penstock.tests;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.penstock.job.Main;
import io.penstock.job.engines.Engines;
import io.penstock.model.structure.Feature;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.penstock");

    // Two names under io.penstock.job are known outside: one to users' checkpoints, and one to their clusters.
    private static final DescribedPredicate<JavaClass> CONNECTOR =
            resideInAnyPackage("io.penstock.connector..", "io.penstock.api..", "io.penstock.job.stream");
    private static final DescribedPredicate<JavaClass> CLI =
            resideInAPackage("io.penstock.cli..").or(equivalentTo(Main.class));

    @Test
    void modulesDependOneWay() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .layer("model")
                .definedBy("io.penstock.model..")
                .layer("dialects")
                .definedBy("io.penstock.dialects..")
                .layer("backup-format")
                .definedBy("io.penstock.backup..")
                .layer("sources")
                .definedBy("io.penstock.sources..")
                .layer("functions")
                .definedBy("io.penstock.functions..")
                .layer("sinks")
                .definedBy("io.penstock.sinks..")
                .layer("job")
                .definedBy(resideInAPackage("io.penstock.job..")
                        .and(not(CONNECTOR))
                        .and(not(CLI)))
                .layer("connector")
                .definedBy(CONNECTOR)
                .layer("cli")
                .definedBy(CLI)
                .whereLayer("connector")
                .mayNotBeAccessedByAnyLayer()
                .whereLayer("cli")
                .mayNotBeAccessedByAnyLayer()
                .whereLayer("model")
                .mayNotAccessAnyLayer()
                .whereLayer("dialects")
                .mayOnlyAccessLayers("model")
                .whereLayer("backup-format")
                .mayOnlyAccessLayers("model")
                .whereLayer("functions")
                .mayOnlyAccessLayers("model")
                .whereLayer("sources")
                .mayOnlyAccessLayers("model", "dialects", "backup-format")
                .whereLayer("sinks")
                .mayOnlyAccessLayers("model", "dialects", "backup-format")
                .ensureAllClassesAreContainedInArchitecture()
                .check(PRODUCT);
    }

    @Test
    void noPackageIsInACycle() {
        slices().matching("io.penstock.(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void aBackupCanStoreEveryKindOfFeature() {
        assertThat(PRODUCT.get(Feature.class).getAllSubclasses().stream().map(JavaClass::getSimpleName))
                .doesNotHaveDuplicates()
                .containsExactlyInAnyOrderElementsOf(Engines.FEATURES.kinds().stream()
                        .map(Class::getSimpleName)
                        .toList());
    }

    @Test
    void theModelNeedsOnlyTheJdk() {
        classes()
                .that()
                .resideInAPackage("io.penstock.model..")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage("io.penstock.model..", "java..", "org.jspecify..")
                .check(PRODUCT);
    }

    @Test
    void enginesAndTheJudgeKnowNothingOfFlink() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "..dialects..",
                        "io.penstock.backup..",
                        "..postgres..",
                        "..mysql..",
                        "..vitess..",
                        "..sinks.sql..",
                        "..engine..",
                        "..judge..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.flink..")
                .check(PRODUCT);
    }

    @Test
    void vitessTakesFromMysqlOnlyWhatIsShared() {
        noClasses()
                .that()
                .resideInAnyPackage("..sources.vitess..", "..sources.mysql.shared..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "..sources.mysql",
                        "..sources.mysql.admin",
                        "..sources.mysql.copy",
                        "..sources.mysql.log",
                        "..sources.mysql.rows")
                .check(PRODUCT);
    }

    @ParameterizedTest
    @CsvSource({"postgres, org.postgresql, postgres", "mysql, com.mysql, vitess", "vitess, io.grpc, vitess"})
    void onlyTheRegistryKnowsWhichEnginesThereAre(String engine, String driver, String builtOnIt) {
        noClasses()
                .that()
                .resideOutsideOfPackages(".." + engine + "..", ".." + builtOnIt + "..")
                .and()
                .doNotBelongToAnyOf(Engines.class)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.penstock.." + engine + "..", driver + "..")
                .check(PRODUCT);
    }
}
