package dev.millrace.internal.inspect;

import dev.millrace.InvalidConfigException;
import dev.millrace.RunReport;
import dev.millrace.internal.Application;
import dev.millrace.internal.config.Datasets;
import dev.millrace.internal.config.Outlet;
import dev.millrace.internal.config.WorkflowConfig;
import dev.millrace.internal.run.Workflow;
import dev.millrace.internal.spark.Rehearsal;
import dev.millrace.support.Names;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The first rows of a dataset, as today's code makes them from the newest input.
 *
 * @param rows each value as text
 * @param more whether the dataset has further rows
 * @param inputs what was read of each source
 * @param counts of the validated datasets that it is made from
 */
public record Preview(
    String dataset,
    List<Field> columns,
    List<List<@Nullable String>> rows,
    boolean more,
    Map<String, String> inputs,
    List<Count> counts) {
  /** What the schema and rules of a source or transaction made of its rows. */
  public record Count(
      String name, String kind, long read, long rejected, List<RunReport.Reason> reasons) {}

  /** A column, with its type as a schema would declare it. */
  public record Field(String name, String type) {
    static List<Field> of(StructType schema) {
      return Arrays.stream(schema.fields())
          .map(it -> new Field(it.name(), it.dataType().catalogString().replace("bigint", "long")))
          .toList();
    }
  }

  /**
   * Runs the transactions that the dataset needs.
   *
   * @param name a dataset or an output
   * @param all whether to read all of that input, however long it takes
   */
  public static Preview of(
      Application application, Workflow workflow, String name, int limit, boolean all)
      throws IOException {
    String dataset = resolve(workflow.config(), name);
    try (Sample sample =
        Sample.of(application, workflow, all ? Sample.Extent.ALL : Sample.Extent.SOME)) {
      Map<String, String> inputs = sample.make(Set.of(dataset));
      Rehearsal rehearsal = sample.rehearsal();
      return of(
          dataset,
          rehearsal.schema(dataset).orElseThrow(),
          rehearsal.head(dataset, limit + 1),
          limit,
          inputs,
          rehearsal.counts().stream()
              .map(it -> new Count(it.name(), it.kind(), it.read(), it.rejected(), it.reasons()))
              .toList());
    }
  }

  static Preview of(
      String dataset,
      StructType schema,
      List<List<@Nullable String>> rows,
      int limit,
      Map<String, String> inputs,
      List<Count> counts) {
    return new Preview(
        dataset,
        Field.of(schema),
        rows.subList(0, Math.min(limit, rows.size())),
        rows.size() > limit,
        inputs,
        counts);
  }

  /** The names that can be shown. */
  public static List<String> names(WorkflowConfig config) {
    List<String> names = new ArrayList<>();
    config.sources().forEach(it -> names.add(it.name()));
    config.transactions().forEach(it -> names.add(it.name()));
    config
        .validations()
        .keySet()
        .forEach(it -> names.addAll(List.of(it + Datasets.REJECTED, it + Datasets.ALL)));
    return names;
  }

  private static String resolve(WorkflowConfig config, String name) {
    return names(config).stream()
        .filter(name::equalsIgnoreCase)
        .findFirst()
        .or(
            () ->
                config.outlets().stream()
                    .filter(it -> it.name().equalsIgnoreCase(name))
                    .map(Outlet::from)
                    .findFirst())
        .orElseThrow(
            () ->
                new InvalidConfigException(
                    "Workflow \"%s\" has no dataset \"%s\". %s"
                        .formatted(config.name(), name, Names.suggest(name, names(config)))));
  }
}
