package dev.millrace.examples;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.lang.ArchRule;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final String[] CORE = {
    "dev.millrace", "dev.millrace.spi..", "dev.millrace.support..", "dev.millrace.internal.."
  };
  private static final String[] FORMATS = {
    "dev.millrace.readers..",
    "dev.millrace.writers..",
    "dev.millrace.tasks..",
    "dev.millrace.importers.."
  };

  @Test
  void modulesDependOnlyOnWhatTheyMay() {
    JavaClasses product = product();

    List.of(
            forbid(in("dev.millrace.validation.."), CORE)
                .because("validation knows nothing of runs"),
            forbid(
                    CORE,
                    "dev.millrace.readers..",
                    "dev.millrace.writers..",
                    "dev.millrace.tasks..",
                    "dev.millrace.importers..",
                    "dev.millrace.testkit..",
                    "dev.millrace.ui..",
                    "de.siegmar..",
                    "org.apache.parquet..",
                    "org.apache.orc..",
                    "org.apache.avro..")
                .because("core knows no format"),
            forbid(
                    in("dev.millrace", "dev.millrace.spi..", "dev.millrace.internal.."),
                    "org.apache.kafka..",
                    "dev.millrace.support.kafka..")
                .because("only plug-ins know Kafka"),
            forbid(FORMATS, "dev.millrace.internal..")
                .because("a format knows no ledger, staging or rename"),
            forbid(
                    in("dev.millrace.spi..", "dev.millrace.support..", "dev.millrace.examples.."),
                    "dev.millrace.internal..")
                .because("plug-ins and users need nothing internal"),
            forbid(in("dev.millrace.readers.."), "dev.millrace.writers.."),
            forbid(in("dev.millrace.writers.."), "dev.millrace.readers.."),
            forbid(
                    in(
                        "..internal.run..",
                        "..internal.state..",
                        "..internal.files..",
                        "..internal.offsets..",
                        "..internal.driver..",
                        "..internal.schedule.."),
                    "org.apache.spark..",
                    "..internal.spark..")
                .because("the commit has no Spark types"),
            noClasses()
                .that()
                .resideInAnyPackage(
                    "..internal.run..",
                    "..internal.state..",
                    "..internal.files..",
                    "..internal.offsets..",
                    "..internal.driver..")
                .should()
                .callMethod(Instant.class, "now")
                .orShould()
                .callMethod(System.class, "currentTimeMillis")
                .because("time is injected"),
            noClasses()
                .that()
                .doNotHaveSimpleName("ApplicationManager")
                .should()
                .callMethod(System.class, "exit", int.class)
                .because("only main exits"),
            forbid(in("dev.millrace.."), "ch.qos.logback..", "org.apache.logging..")
                .because("the library logs through SLF4J"),
            SlicesRuleDefinition.slices()
                .matching("dev.millrace.internal.(*)..")
                .should()
                .beFreeOfCycles())
        .forEach(rule -> rule.check(product));
  }

  private static String[] in(String... packages) {
    return packages;
  }

  private static ArchRule forbid(String[] from, String... to) {
    return noClasses()
        .that()
        .resideInAnyPackage(from)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(to);
  }

  static JavaClasses product() {
    return new ClassFileImporter()
        .withImportOption(
            location -> !location.contains("test-classes") && !location.contains("-tests.jar"))
        .importPackages("dev.millrace");
  }
}
