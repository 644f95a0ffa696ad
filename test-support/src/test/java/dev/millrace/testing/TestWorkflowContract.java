package dev.millrace.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.millrace.testkit.TestWorkflow;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Gives one config and the same files to a real run and to the testkit, and compares the two. */
public abstract class TestWorkflowContract extends InProject {
  public static final String ALL = "select * from s";
  private static final AtomicInteger TARGETS = new AtomicInteger();

  /** The name of this test's table, index or topic. */
  public final String target = "same" + TARGETS.incrementAndGet();

  private TestWorkflow test;
  private int files;

  /** The output's format and place. */
  public abstract String place();

  /** Some columns of each row in the real target, joined by bars. */
  public abstract List<String> realRows(String... columns) throws Exception;

  @BeforeEach
  public void openTestWorkflow() throws IOException {
    test = TestWorkflow.of(project.folder, "w");
  }

  @AfterEach
  public void closeTestWorkflow() throws IOException {
    test.close();
  }

  public void configure(String query, String output) {
    project.workflow(
        """
        sources.s { format = csv, path = @/in, schema = "id int, name string, version int" }
        transactions = [{ name = t, sql = "%s" }]
        outputs.o { from = t, %s, %s }
        """
            .formatted(query, place(), output)
            .replace(",  }", " }"));
  }

  /** Both take a file with these rows. */
  public void run(String... rows) throws IOException {
    runIn("", rows);
  }

  /** The same for a file in a folder, such as "id=1/". */
  public void runIn(String folder, String... rows) throws IOException {
    deliver(folder + ++files + ".csv", rows);
    test.run();
    project.run().succeeded();
  }

  /** Both refuse a file with these rows. The next file takes its place. */
  public void refuse(String reason, String... rows) {
    deliver((files + 1) + ".csv", rows);

    assertThatThrownBy(test::run).isInstanceOf(AssertionError.class).hasMessageContaining(reason);
    assertThat(project.run().failedWith(1)).contains(reason);
  }

  public void assertBothHold(String columns, String... rows) throws Exception {
    String[] names = columns.split(", ");

    assertThat(realRows(names)).as("the real target").containsExactlyInAnyOrder(rows);
    assertThat(Project.text(test.output("o").selectExpr(names)))
        .as("the testkit's output")
        .containsExactlyInAnyOrder(rows);
  }

  public void assertExactlyOnce() throws Exception {
    assertThat(test.assertExactlyOnce()).contains("after the run is decided");
  }

  /** Some fields of a document, joined by bars. */
  public static String text(JsonNode document, String... fields) {
    return Arrays.stream(fields)
        .map(field -> document.path(field).asText("null"))
        .collect(Collectors.joining("|"));
  }

  private void deliver(String name, String... rows) {
    String text = "id,name,version\n" + String.join("\n", rows);
    project.write("in/" + name, text);
    test.file("s", name, text);
  }
}
