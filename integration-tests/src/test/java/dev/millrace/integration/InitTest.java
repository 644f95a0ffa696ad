package dev.millrace.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.internal.config.ConfigFolder;
import dev.millrace.internal.config.ConfigLoader;
import dev.millrace.internal.config.DeploymentEnvironment;
import dev.millrace.testing.InProject;
import dev.millrace.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class InitTest extends InProject {
  @Test
  void everyFileOfTheTemplateIsWrittenUnderTheFoldersName() throws IOException {
    Path folder = project.folder.resolve("Café & Orders");

    assertThat(Project.cli("init", folder.toString()).succeeded().out())
        .contains("mvn verify", "--jars target/cafe-orders.jar");

    assertThat(names(folder))
        .containsAll(names(Project.ROOT.resolve("framework-cli/src/main/template")));
    for (String name : names(folder)) {
      assertThat(Files.readString(folder.resolve(name))).doesNotContain("@{");
    }
    assertThat(Files.readString(folder.resolve("pom.xml")))
        .contains("<artifactId>cafe-orders</artifactId>", "<version>" + Project.spark().version());
  }

  @Test
  void configOfProductionLoads() {
    Project.cli("init", project.folder.toString()).succeeded();
    ConfigLoader loader =
        new ConfigLoader(
            new ConfigFolder(project.folder.resolve("conf")),
            DeploymentEnvironment.choose("prod"),
            Map.of(),
            Map.of());

    assertThat(loader.withoutClasses().load(List.of("orders")).app().zooKeeper()).isPresent();
  }

  @Test
  void folderThatHoldsAnythingIsLeftAlone() throws IOException {
    project.write("pom.xml", "mine");

    assertThat(Project.cli("init", project.folder.toString()).failedWith(2))
        .contains("is not empty", "Give a new folder");
    assertThat(Project.cli("init", project.folder.resolve("pom.xml").toString()).failedWith(2))
        .contains("Cannot write a project");
    assertThat(names(project.folder)).containsExactly("pom.xml");
  }

  private static List<String> names(Path folder) throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.filter(Files::isRegularFile)
          .map(file -> folder.relativize(file).toString().replaceAll("^gitignore", ".gitignore"))
          .toList();
    }
  }
}
