package dev.millrace.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millrace.testing.Project;
import dev.millrace.testing.WithKafka;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

/** The examples of streams, as the manual runs them. */
class StreamExamplesTest extends WithKafka {
  @Test
  void clickstreamBecomesCountsByTheMinute() throws Exception {
    copy("clicks", "in/clicks.csv", "produce.conf", "clicks.conf");

    run("produce");
    await().until(() -> KAFKA.read("clicks").size() == 10);

    assertThat(run("clicks")).contains("10 read   8 accepted   2 rejected");
    assertThat(Project.text(project.parquet("out/counts")))
        .containsExactlyInAnyOrder(
            "2024-03-01 10:00:00|/home|2",
            "2024-03-01 10:00:00|/cart|2",
            "2024-03-01 10:01:00|/home|2",
            "2024-03-01 10:01:00|/pay|1");
  }

  @Test
  void folderOfReadingsBecomesHourlyFigures() throws IOException {
    copy("sensors", "in/0900.csv", "later/1100.csv", "rooms.csv", "sensors.conf");

    assertThat(run("sensors")).contains("6 read   5 accepted   1 rejected");
    Files.move(project.folder.resolve("later/1100.csv"), project.folder.resolve("in/1100.csv"));

    assertThat(run("sensors")).contains("1 row dropped as late");
    assertThat(project.lines("out/hourly"))
        .filteredOn(line -> !line.startsWith("hour"))
        .map(line -> line.replace(":00:00.000000Z", ""))
        .containsExactlyInAnyOrder(
            "2024-03-01T09,kitchen,2,22.0",
            "2024-03-01T09,cellar,1,11.2",
            "2024-03-01T10,kitchen,1,23.1",
            "2024-03-01T10,cellar,1,11.6");
  }

  private void copy(String example, String... files) throws IOException {
    for (String file : files) {
      project.write(
          file, Files.readAllBytes(Project.ROOT.resolve("examples/" + example + "/" + file)));
    }
  }

  private String run(String workflow) {
    Project.spark();
    return Project.cli("--config", project.folder.toString(), "--workflow", workflow, "--once")
        .succeeded()
        .out();
  }
}
