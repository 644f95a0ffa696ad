package dev.millrace.internal.files;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.millrace.internal.config.FileOutputConfig;
import dev.millrace.internal.config.FormatRegistry;
import dev.millrace.spi.FileWriter;
import dev.millrace.spi.output.Output;
import dev.millrace.spi.output.OutputTestDouble;
import dev.millrace.support.Storage;
import dev.millrace.validation.Columns;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * An output of files that is pointed at a test's folder. Its path keeps its variables, as folders.
 */
record FileOutputTestDouble(FileOutputConfig real) implements OutputTestDouble.InFolder {
  private static final Pattern VARIABLE = Pattern.compile("\\{\\{.*?}}");

  @Override
  public Output connect(String folder) {
    return new FileOutput(in(folder));
  }

  @Override
  public Dataset<Row> read(SparkSession spark, String folder) throws IOException {
    FileOutputConfig config = in(folder);
    config.table().ifPresent(table -> table.attach(() -> spark));
    Storage storage = new Storage(spark.sparkContext().hadoopConfiguration());
    List<Dataset<Row>> parts = new ArrayList<>();
    for (Path written :
        SourcePath.withAnyValues(config.path().replaceAll("/v\\{\\{.*?}}", "/*"), Map.of(), storage)
            .folders(storage)) {
      OutputFolder target = new OutputFolder(storage, written);
      for (String workflow :
          target.marks().stream().map(FolderCommitMarker.Name::workflow).distinct().toList()) {
        FolderCommitMarker.Layout layout =
            requireNonNull(target.latestMark(workflow).orElseThrow().layout());
        parts.add(
            layout
                .read(config.writing(), storage, written, spark)
                .select(
                    Arrays.stream(layout.columns().fieldNames())
                        .map(Columns::named)
                        .toArray(Column[]::new)));
      }
    }
    return parts.stream()
        .reduce((one, other) -> one.unionByName(other, true))
        .orElseGet(spark::emptyDataFrame);
  }

  private FileOutputConfig in(String folder) {
    String varying =
        VARIABLE.matcher(real.path()).results().map(it -> "/v" + it.group()).collect(joining());
    String suffix = (new Path(folder).getName() + "_" + real.name()).replaceAll("\\W", "_");
    FileWriter.Writing writing =
        real.table()
            .map(
                table ->
                    table
                        .inTestCatalog(suffix)
                        .map(FileWriter.Writing.class::cast)
                        .orElseGet(
                            () ->
                                FormatRegistry.parquet(FileWriter.class)
                                    .configure(FormatRegistry.NO_SETTINGS)))
            .orElse(real.writing());
    return new FileOutputConfig(
        real.name(),
        real.from(),
        real.format(),
        writing,
        folder + "/out/" + real.name() + varying,
        real.mode(),
        real.partitionBy(),
        real.filePrefix(),
        real.verifyCounts(),
        real.schemaChange(),
        Optional.empty());
  }
}
