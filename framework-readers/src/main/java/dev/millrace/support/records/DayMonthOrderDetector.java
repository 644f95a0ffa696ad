package dev.millrace.support.records;

import dev.millrace.spi.InputFile;
import dev.millrace.support.Storage;
import dev.millrace.support.spark.DriverOrExecutorFileProcessor;
import dev.millrace.validation.DayMonthOrder;
import dev.millrace.validation.Problem;
import dev.millrace.validation.TextStyle;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.collections4.map.LRUMap;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Finds out whether the day or the month comes first in the date columns of a run's files. That
 * takes one more pass over the files, so it is not made where they start with ISO dates.
 */
public record DayMonthOrderDetector(Storage storage, TextStyle style, StructType schema)
    implements Serializable {
  private static final int SAMPLE_RECORDS = 100;
  private static final int CACHED_FILES = 64;
  private static final Pattern YEAR_FIRST = Pattern.compile("[0-9]{4}-[0-9]{2}-[0-9]{2}");
  private static final Pattern YEAR_LAST =
      Pattern.compile("(?<![0-9])[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{4}");

  /** Keeps the tasks of one executor from each reading the same large file. */
  private static final Map<String, Map<String, DayMonthOrder>> CACHE =
      Collections.synchronizedMap(new LRUMap<>(CACHED_FILES));

  private record Finding(int file, String column, DayMonthOrder.Evidence evidence)
      implements Serializable {}

  /** Whether some values or records have dates, all with the year first. */
  public static boolean areIso(List<String> texts) {
    return texts.stream().anyMatch(YEAR_FIRST.asPredicate())
        && texts.stream().noneMatch(YEAR_LAST.asPredicate());
  }

  /** Whether a record was rejected for a date that has two meanings. */
  static boolean hasAmbiguousDate(List<Problem> problems) {
    return !problems.isEmpty()
        && problems.stream()
            .anyMatch(problem -> problem.message().startsWith(DayMonthOrder.AMBIGUOUS));
  }

  /** Whether any column has dates for which the source gives no pattern. */
  boolean areNeeded() {
    return columns().length > 0;
  }

  /** Whether every file that has records starts with ISO dates. */
  boolean startWithIsoDates(
      SparkSession spark, List<InputFile> files, List<RecordFormat.Layout> layouts) {
    if (layouts.stream().allMatch(layout -> layout.startsWithIsoDates().isPresent())) {
      return layouts.stream().allMatch(layout -> layout.startsWithIsoDates().orElseThrow());
    }
    return !DriverOrExecutorFileProcessor.map(
            () -> spark,
            files,
            Boolean.class,
            file -> startsWithIsoDates(file, layouts.get(file.index())))
        .contains(false);
  }

  /** The orders that each file shows by itself, by the file's index and then by column. */
  Map<Integer, Map<String, DayMonthOrder>> ofFiles(
      SparkSession spark, List<RecordSplitsInputPartition> tasks) {
    return orders(RecordSplitsInputPartition.mapAll(spark, tasks, Finding.class, this::examine));
  }

  /**
   * The orders that one file shows, found by the calling task.
   *
   * @param scan tells this scan from any other of the same file
   */
  Map<String, DayMonthOrder> ofFile(RecordSplitsInputPartition.Part part, String scan) {
    return CACHE.computeIfAbsent(
        scan + part.file().uri(),
        key ->
            orders(
                    part.layout().splits().stream()
                        .flatMap(split -> examine(part.withSplit(split)).stream())
                        .toList())
                .getOrDefault(part.file().index(), Map.of()));
  }

  private boolean startsWithIsoDates(InputFile file, RecordFormat.Layout layout)
      throws IOException {
    List<String> records = new ArrayList<>();
    if (!layout.splits().isEmpty()) {
      try (RecordReader rows = layout.open(storage, file, layout.splits().get(0), schema)) {
        while (records.size() < SAMPLE_RECORDS && !areIso(records) && rows.next()) {
          records.add(rows.raw());
        }
      }
    }
    return records.isEmpty() || areIso(records);
  }

  private List<Finding> examine(RecordSplitsInputPartition.Part part) {
    int[] columns = columns();
    StructField[] asText = schema.fields().clone();
    List<Finding> findings = new ArrayList<>();
    for (int column : columns) {
      String name = asText[column].name();
      asText[column] = DataTypes.createStructField(name, DataTypes.StringType, true);
      findings.add(new Finding(part.file().index(), name, new DayMonthOrder.Evidence()));
    }
    part.forEachRecord(
        storage,
        new StructType(asText),
        record -> {
          for (int i = 0; i < columns.length; i++) {
            if (!record.isNull(columns[i])) {
              findings.get(i).evidence().add(String.valueOf(record.value(columns[i])));
            }
          }
        });
    return findings;
  }

  private static Map<Integer, Map<String, DayMonthOrder>> orders(List<Finding> findings) {
    Map<Integer, Map<String, DayMonthOrder>> orders = new HashMap<>();
    Map<List<Object>, DayMonthOrder.Evidence> sums = new HashMap<>();
    for (Finding finding : findings) {
      DayMonthOrder.Evidence sum =
          sums.computeIfAbsent(
              List.of(finding.file(), finding.column()), key -> new DayMonthOrder.Evidence());
      sum.addAll(finding.evidence());
      orders
          .computeIfAbsent(finding.file(), file -> new HashMap<>())
          .put(finding.column(), sum.order());
    }
    return orders;
  }

  private int[] columns() {
    return IntStream.range(0, schema.size())
        .filter(i -> style.lacksPatternFor(schema.fields()[i].dataType()))
        .toArray();
  }
}
