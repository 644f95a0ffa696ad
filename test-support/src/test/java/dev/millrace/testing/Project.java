package dev.millrace.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.millrace.cli.Cli;
import dev.millrace.cli.Terminal;
import dev.millrace.testkit.SparkExtension;
import dev.millrace.validation.Columns;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * A user's folder with config, input and output, and the command line run on it in this process.
 */
public final class Project {
  public static final Path ROOT = Path.of(System.getProperty("millrace.root"));

  private static final ObjectMapper JSON = new ObjectMapper();

  public final Path folder;

  /** What a command did. */
  public record Outcome(int exit, String out, String err) {
    public Outcome succeeded() {
      assertThat(exit).as("exit code, with %s%s", out, err).isZero();
      return this;
    }

    /** Asserts the exit code, and that there is a message rather than a stack trace. */
    public String failedWith(int code) {
      assertThat(exit).as("exit code, with %s%s", out, err).isEqualTo(code);
      assertThat(err).doesNotContain("\tat ", "Unexpected failure");
      return err;
    }
  }

  public Project(Path folder) {
    this.folder = folder;
  }

  public static SparkSession spark() {
    return SparkExtension.session();
  }

  public static Outcome cli(String... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int exit =
        Cli.execute(
            arguments, new Terminal(new PrintWriter(out, true), new PrintWriter(err, true), false));
    return new Outcome(exit, out.toString(), err.toString());
  }

  /** Each row as its values, joined by bars. */
  public static List<String> text(Dataset<Row> rows) {
    Column[] values =
        Arrays.stream(rows.columns())
            .map(name -> Columns.named(name).cast("string"))
            .toArray(Column[]::new);
    return rows.select(values).collectAsList().stream().map(row -> row.mkString("|")).toList();
  }

  /** Writes w.conf, in which "@/" stands for the project's folder. */
  public Project workflow(String hocon) {
    return write("w.conf", hocon.replace("@/", "${configDir}/"));
  }

  /** A workflow from the folder "in" to Parquet in "out", with further settings for each. */
  public Project pipe(String source, String output) {
    return workflow(
        "sources.s { path = @/in, rejects.path = @/rejects\n%s\n}\noutputs.o { from = s, format = parquet, path = @/out\n%s\n}"
            .formatted(source, output));
  }

  /** Writes a file that is old enough to be read at once. */
  public Project write(String name, String content) {
    return write(name, content.getBytes(UTF_8));
  }

  public Project write(String name, byte[] content) {
    Path file = folder.resolve(name);
    World.io(() -> Files.createDirectories(file.getParent()));
    boolean existed = Files.exists(file);
    World.io(() -> Files.write(file, content));
    World.io(
        () ->
            Files.setLastModifiedTime(
                file, FileTime.from(Instant.now().minusSeconds(existed ? 30 : 60))));
    return this;
  }

  /** Writes the result of a query as one file. */
  public Project write(String name, String format, String query) {
    Path scratch = folder.resolve(".scratch");
    spark()
        .sql(query)
        .coalesce(1)
        .write()
        .mode("overwrite")
        .format(format)
        .save(scratch.toString());
    return write(name, World.io(() -> Files.readAllBytes(files(".scratch").get(0))));
  }

  /** Runs the workflow "w". */
  public Outcome run(String... more) {
    spark();
    return command("run", more);
  }

  /** Runs a command, such as "state reset", on the workflow "w". */
  public Outcome command(String command, String... more) {
    return cli(
        Stream.of(
                command.split(" "),
                new String[] {"--config", folder.toString(), "--workflow", "w"},
                more)
            .flatMap(Arrays::stream)
            .toArray(String[]::new));
  }

  /** An output as a plain reader sees it. */
  public Dataset<Row> parquet(String output) {
    return spark().read().option("mergeSchema", true).parquet(folder.resolve(output).toString());
  }

  public List<String> rows() {
    return text(parquet("out"));
  }

  public List<JsonNode> rejects() {
    return lines("rejects").stream().map(line -> World.io(() -> JSON.readTree(line))).toList();
  }

  /** Each reject as in "a.csv:3 qty minValue, id notNull". */
  public List<String> reasons() {
    return rejects().stream()
        .map(
            reject ->
                reject.path("file").asText()
                    + ":"
                    + reject.path("line").asText()
                    + " "
                    + StreamSupport.stream(reject.path("errors").spliterator(), false)
                        .map(
                            error ->
                                (error.path("column").asText("")
                                        + " "
                                        + error.path("rule").asText())
                                    .strip())
                        .collect(joining(", ")))
        .toList();
  }

  public List<String> lines(String output) {
    return files(output).stream()
        .flatMap(file -> World.io(() -> Files.readAllLines(file)).stream())
        .toList();
  }

  /** The data files below a folder. */
  public List<Path> files(String output) {
    Path top = folder.resolve(output);
    if (!Files.exists(top)) {
      return List.of();
    }
    try (Stream<Path> all = World.io(() -> Files.walk(top))) {
      return all.filter(Files::isRegularFile)
          .filter(file -> !("/" + top.relativize(file)).matches(".*/[._].*"))
          .sorted()
          .toList();
    }
  }
}
