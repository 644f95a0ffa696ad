package dev.millrace.integration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import com.tngtech.archunit.core.domain.JavaField;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigRenderOptions;
import com.typesafe.config.ConfigValueFactory;
import dev.millrace.spi.Option;
import dev.millrace.testing.Project;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The generated pages. {@code -Dupdate} writes them anew. */
class ReferenceTest {
  private static final Path DOCS = Project.ROOT.resolve("docs");

  @Test
  void generatedFilesAreUpToDate() throws IOException {
    Map<String, String> files =
        Map.of(
            "reference.md", ReferencePage.text(),
            "schema/app.schema.json", JsonSchemas.app().toPrettyString() + "\n",
            "schema/workflow.schema.json", JsonSchemas.workflow().toPrettyString() + "\n");
    for (Map.Entry<String, String> file : files.entrySet()) {
      if (System.getProperty("update") != null) {
        Files.writeString(DOCS.resolve(file.getKey()), file.getValue());
      }
      assertThat(DOCS.resolve(file.getKey()))
          .as("stale; see CONTRIBUTING.md for how to update it")
          .usingCharset(UTF_8)
          .hasContent(file.getValue());
    }
  }

  @Test
  void everyDeclaredOptionHasHelpAndIsOnThePage() throws ReflectiveOperationException {
    String page = ReferencePage.text();
    List<JavaField> declared =
        ArchitectureTest.product().stream()
            .flatMap(type -> type.getFields().stream())
            .filter(
                field ->
                    field.getRawType().isEquivalentTo(Option.class)
                        && field.getModifiers().contains(JavaModifier.STATIC))
            .toList();

    assertThat(declared).hasSizeGreaterThan(100);
    for (JavaField declaration : declared) {
      Field field = declaration.reflect();
      field.setAccessible(true);
      Option<?> option = (Option<?>) field.get(null);
      assertThat(option.help()).as("the help of " + field).matches("[A-Z].{8,}\\.");
      assertThat(page)
          .as(field.toString())
          .contains(option.name() + "` |", option.help().replace("|", "\\|"));
    }
  }

  @Test
  void everyConfigOfTheExamplesFitsItsSchema() throws IOException {
    for (String folder :
        List.of(
            "examples/orders",
            "examples/sensors",
            "examples/people",
            "examples/graph",
            "examples/clicks",
            "framework-cli/src/main/template/conf")) {
      try (DirectoryStream<Path> files =
          Files.newDirectoryStream(Project.ROOT.resolve(folder), "*.conf")) {
        for (Path file : files) {
          assertThat(
                  problems(
                      file.toString().endsWith("_app_mgr.conf")
                          ? JsonSchemas.app()
                          : JsonSchemas.workflow(),
                      Files.readString(file)))
              .as(file.toString())
              .isEmpty();
        }
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "sources.s { format = CSV, path = a, delimeter = x } | delimeter",
        "sources.s { format = json, path = a, delimiter = x } | delimiter",
        "sources.s { format = kafka } | topic",
        "sources.s { format = csv, path = a, watermark.column = at } | delay",
        "outputs.o { format = csv, from = s, path = a, mode = upsert } | mode",
        "transactions = [{ name = t, repartition = many }] | repartition"
      })
  void schemaFindsAMistake(String workflow, String key) throws IOException {
    assertThat(problems(JsonSchemas.workflow(), workflow))
        .anyMatch(problem -> problem.contains(key));
  }

  static List<String> problems(JsonNode schema, String hocon) throws IOException {
    Config config = ConfigFactory.parseString(hocon);
    String json =
        config
            .resolveWith(
                config
                    .withValue("configDir", ConfigValueFactory.fromAnyRef("."))
                    .withValue("url", ConfigValueFactory.fromAnyRef("http://search")))
            .root()
            .render(ConfigRenderOptions.concise());
    return SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_7)
        .getSchema(schema)
        .validate(new ObjectMapper().readTree(json))
        .stream()
        .map(Object::toString)
        .toList();
  }
}
