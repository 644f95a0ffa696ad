package dev.millrace.writers.hive;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.apache.spark.sql.functions.length;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.when;

import dev.millrace.MillraceException;
import dev.millrace.spi.FileWriter;
import dev.millrace.spi.TableWriter;
import dev.millrace.spi.Values;
import dev.millrace.support.Storage;
import dev.millrace.support.Variables;
import dev.millrace.support.tables.Metastore;
import dev.millrace.validation.Columns;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;
import org.apache.spark.sql.execution.datasources.PartitioningUtils;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * One output's table. Its files are written as any output's are, and only described to the
 * metastore.
 */
final class HiveTable implements TableWriter.Table {
  private static final int PARTITIONS_AT_ONCE = 100;
  private static final String CHAR_TYPE = "__CHAR_VARCHAR_TYPE_STRING";
  private static final Pattern LENGTH = Pattern.compile("(?:var)?char\\(([0-9]+)\\)");

  private final Metastore metastore;
  private final String name;
  private final HiveWriter.FileKind storedAs;
  private final Map<HiveWriter.FileKind, FileWriter.Writing> writings;
  private Supplier<SparkSession> spark = SparkSession::active;

  HiveTable(
      Metastore metastore,
      String name,
      HiveWriter.FileKind storedAs,
      Map<HiveWriter.FileKind, FileWriter.Writing> writings) {
    this.metastore = metastore;
    this.name = name;
    this.storedAs = storedAs;
    this.writings = writings;
  }

  @Override
  public void attach(Supplier<SparkSession> given) {
    spark = given;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public String folder(Optional<String> wanted) {
    return with(
        hive -> {
          Optional<CatalogTable> table = Metastore.find(hive, name);
          table.ifPresent(this::kindOf);
          if (table.isPresent() && wanted.isPresent()) {
            requireAt(table.get(), new Path(wanted.get()), "Remove path, or correct it");
          }
          return table
              .map(it -> new Path(it.location()).toString())
              .or(() -> wanted)
              .orElseGet(() -> usualFolder(hive).toString());
        });
  }

  @Override
  public TableWriter.Layout open(StructType rows, List<String> partitionBy, URI folder) {
    return with(
        hive -> {
          if (Metastore.find(hive, name).isEmpty()) {
            create(hive, rows, partitionBy, new Path(folder));
          }
          CatalogTable table = Metastore.find(hive, name).orElseThrow();
          requireAt(table, new Path(folder), "Run again");
          // Hive names a partition's folder in lower case.
          UnaryOperator<String> spelled =
              column -> isHives(table) ? column.toLowerCase(Locale.ROOT) : column;
          List<String> own =
              Arrays.stream(table.partitionSchema().fieldNames()).map(spelled).toList();
          if (!partitionBy.isEmpty() && !partitionBy.toString().equalsIgnoreCase(own.toString())) {
            throw refusal(
                "its partitions are by %s. Remove partitionBy, or correct it".formatted(own));
          }
          StructType schema = table.dataSchema();
          for (StructField field : table.partitionSchema().fields()) {
            if (Columns.find(rows, field.name()).isEmpty()) {
              throw refusal(
                  "the rows lack its partition column \"%s\". Add that in a transaction"
                      .formatted(field.name()));
            }
            schema = schema.add(spelled.apply(field.name()), field.dataType());
          }
          return new TableWriter.Layout(schema, own);
        });
  }

  @Override
  public List<String> write(Dataset<Row> rows, FileWriter.Destination destination) {
    CatalogTable table = with(hive -> Metastore.find(hive, name).orElseThrow());
    Dataset<Row> checked = rows;
    // Hive would cut a text that is too long, when it reads it.
    for (StructField field : table.schema().fields()) {
      Matcher limit =
          LENGTH.matcher(
              field.metadata().contains(CHAR_TYPE) ? field.metadata().getString(CHAR_TYPE) : "");
      if (limit.matches()) {
        Column value = Columns.named(field.name());
        String why =
            "a value of \"%s\" is longer than its %s. Reject such rows with maxLength"
                .formatted(field.name(), limit.group());
        checked =
            checked.where(
                when(
                        length(value).gt(Integer.parseInt(limit.group(1))),
                        functions.raise_error(lit(why)))
                    .otherwise(true));
      }
    }
    return requireNonNull(writings.get(kindOf(table))).write(checked, destination);
  }

  @Override
  public Dataset<Row> readBack(
      SparkSession session, StructType schema, FileWriter.Destination destination) {
    HiveWriter.FileKind kind =
        with(hive -> Metastore.find(hive, name).map(this::kindOf).orElse(storedAs));
    return requireNonNull(writings.get(kind)).readBack(session, schema, destination);
  }

  @Override
  public void admit(StructType rows, Set<String> partitions) {
    with(
        hive -> {
          CatalogTable table = Metastore.find(hive, name).orElseThrow();
          for (String folder : hasPartitions(table) ? partitions : Set.<String>of()) {
            scala.Option<CatalogTablePartition> known =
                hive.sessionState()
                    .catalog()
                    .externalCatalog()
                    .getPartitionOption(
                        table.database(),
                        table.identifier().table(),
                        PartitioningUtils.parsePathFragment(folder));
            if (known.isDefined()
                && (!isSame(
                        new Path(known.get().location()),
                        Storage.child(new Path(table.location()), folder))
                    || (isHives(table)
                        && !known.get().storage().serde().equals(table.storage().serde())))) {
              throw refusal(
                  "its partition %s has a folder or a format of its own, and would not show the rows. Make it like the table's others"
                      .formatted(folder));
            }
          }
          List<StructField> added =
              Arrays.stream(rows.fields())
                  .filter(it -> Columns.find(table.schema(), it.name()).isEmpty())
                  .toList();
          return added.isEmpty()
              ? table
              : hive.sql(
                  "ALTER TABLE %s ADD COLUMNS (%s)".formatted(sql(name), definitions(added)));
        });
  }

  @Override
  public void register(String table, URI folder, Set<String> partitions) {
    metastore.with(
        spark.get(),
        "add the partitions of table " + table,
        hive -> {
          CatalogTable found =
              Metastore.find(hive, table)
                  .orElseThrow(() -> refusal("it has been dropped. Create it again"));
          requireAt(found, new Path(folder), "Put it back there");
          List<String> clauses =
              partitions.stream()
                  .filter(it -> hasPartitions(found))
                  .map(it -> clause(new Path(folder), it))
                  .toList();
          for (int from = 0; from < clauses.size(); from += PARTITIONS_AT_ONCE) {
            hive.sql(
                "ALTER TABLE %s ADD IF NOT EXISTS %s"
                    .formatted(
                        sql(table),
                        String.join(
                            " ",
                            clauses.subList(
                                from, Math.min(clauses.size(), from + PARTITIONS_AT_ONCE)))));
          }
          return found;
        });
  }

  private void create(SparkSession hive, StructType rows, List<String> partitionBy, Path folder) {
    List<StructField> data =
        Arrays.stream(rows.fields()).filter(it -> !partitionBy.contains(it.name())).toList();
    List<StructField> folders =
        partitionBy.stream().map(it -> Columns.find(rows, it).orElseThrow()).toList();
    hive.sql(
        "CREATE TABLE IF NOT EXISTS %s (%s) %s STORED AS %s %s"
            .formatted(
                sql(name),
                definitions(data),
                folders.isEmpty() ? "" : "PARTITIONED BY (" + definitions(folders) + ")",
                storedAs,
                isSame(folder, usualFolder(hive)) ? "" : "LOCATION " + literal(folder.toString())));
  }

  private Path usualFolder(SparkSession hive) {
    return new Path(hive.sessionState().catalog().defaultTablePath(Metastore.identifier(name)));
  }

  private HiveWriter.FileKind kindOf(CatalogTable table) {
    String format =
        String.valueOf(isHives(table) ? table.storage().serde() : table.provider())
            .toLowerCase(Locale.ROOT);
    if (table.bucketSpec().isDefined()
        || String.valueOf(table.properties().get("transactional")).equalsIgnoreCase("Some(true)")) {
      throw refusal(
          "it is bucketed or transactional, and only Hive can lay out its files. Write to a plain"
              + " table");
    }
    return Arrays.stream(HiveWriter.FileKind.values())
        .filter(kind -> format.contains(Values.label(kind)))
        .findFirst()
        .orElseThrow(() -> refusal("it is not stored as Parquet or ORC. Write to a table that is"));
  }

  private void requireAt(CatalogTable table, Path folder, String remedy) {
    if (!isSame(new Path(table.location()), folder)) {
      throw refusal(
          "it lies in %s, not in %s. %s"
              .formatted(
                  Storage.display(new Path(table.location())), Storage.display(folder), remedy));
    }
  }

  private <T> T with(Function<SparkSession, T> work) {
    return metastore.with(spark.get(), "write to table " + name, work);
  }

  private MillraceException refusal(String why) {
    return new MillraceException("Cannot write to table %s: %s.".formatted(name, why));
  }

  /** Whether Hive itself can read it, unlike one that Spark's USING made. */
  private static boolean isHives(CatalogTable table) {
    return table.provider().isDefined() && table.provider().get().equalsIgnoreCase("hive");
  }

  private static boolean hasPartitions(CatalogTable table) {
    return isHives(table) || table.tracksPartitionsInCatalog();
  }

  private static boolean isSame(Path one, Path other) {
    return one.toString().equals(other.toString());
  }

  private static String clause(Path table, String partition) {
    String values =
        Arrays.stream(partition.split("/", -1))
            .map(
                part -> {
                  String value = StringUtils.substringAfter(part, "=");
                  return Columns.quote(
                          ExternalCatalogUtils.unescapePathName(
                              StringUtils.substringBefore(part, "=")))
                      + " = "
                      + (value.equals(ExternalCatalogUtils.DEFAULT_PARTITION_NAME())
                          ? "null"
                          : literal(ExternalCatalogUtils.unescapePathName(value)));
                })
            .collect(joining(", "));
    return "PARTITION (%s) LOCATION %s"
        .formatted(values, literal(Storage.child(table, partition).toString()));
  }

  private static String definitions(List<StructField> fields) {
    return fields.stream()
        .map(field -> Columns.quote(field.name()) + " " + field.dataType().sql())
        .collect(joining(", "));
  }

  private static String literal(String text) {
    return "'" + Variables.escape(text) + "'";
  }

  private static String sql(String table) {
    return Metastore.identifier(table).quotedString();
  }
}
