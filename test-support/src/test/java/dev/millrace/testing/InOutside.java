package dev.millrace.testing;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;

/** A test on other projects' files. They lie beside the checkout, if anywhere. */
public abstract class InOutside extends InProject {
  public static final Path OUTSIDE = Project.ROOT.resolveSibling("shared").resolve("outside");
  public static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  @BeforeEach
  public void requireTheData() {
    String missing = "other projects' test data is not at " + OUTSIDE;
    assumeTrue(Files.isDirectory(OUTSIDE) || System.getenv("CI") != null, missing);
    assertThat(OUTSIDE).as(missing).isDirectory();
  }

  /**
   * Runs one workflow with a source and a Parquet output for each file, and returns the outputs.
   */
  public Map<String, Dataset<Row>> ingest(String set, Map<String, String> settingsByFile) {
    List<String> files = List.copyOf(settingsByFile.keySet());
    project.workflow(
        IntStream.range(0, files.size())
            .mapToObj(
                i ->
                    "sources.s%1$s { path = \"%2$s\", %3$s }\noutputs.o%1$s { from = s%1$s, format = parquet, path = @/out%1$s }"
                        .formatted(
                            i,
                            OUTSIDE + "/" + set + "/" + files.get(i),
                            settingsByFile.get(files.get(i))))
            .collect(joining("\n")));
    project.run().succeeded();
    return files.stream()
        .collect(
            Collectors.toMap(file -> file, file -> project.parquet("out" + files.indexOf(file))));
  }
}
