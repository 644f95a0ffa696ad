package dev.millrace.importers.fusion;

import static java.util.Objects.requireNonNullElse;

import dev.millrace.importers.translation.HoconBuilder;
import dev.millrace.readers.yaml.YamlKeyValueWithLine;
import dev.millrace.validation.Columns;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Fusion's readers as sources. Like Fusion, they read everything in each run, and no bad row fails
 * it.
 */
final class FusionReaderToSourceTranslator {
  private static final List<String> BINARY_FORMATS =
      List.of("intel", "mainframe", "fujitsu", "bigEndian", "gnuCobol");
  private static final Pattern SUBQUERY =
      Pattern.compile("(?is)\\s*\\((.*)\\)\\s*(?:as\\s+)?\\w*\\s*|(\\s*(?:select|with)\\s.*)");

  private FusionReaderToSourceTranslator() {}

  /** False if the processor is no reader. */
  static boolean translate(String processor, ImportedFusionTask step) {
    switch (processor) {
      case "AvroReader" -> files(step, "avro");
      case "OrcReader" -> files(step, "orc");
      case "ParquetReader" -> files(step, "parquet");
      case "JsonReader" -> files(step, "json");
      case "CsvReader" -> csv(files(step, "csv"));
      case "ExcelReader" ->
          table(
              files(step, "excel")
                  .keep("sheet")
                  .only("emptyValue", "", "An empty cell is null: use coalesce in SQL"));
      case "FixedLengthReader" ->
          files(step, "fixedWidth")
              .keep("fields", "length", "schema", "dateFormat", "timestampFormat");
      case "CobolReader" -> cobol(files(step, "cobol"));
      case "JdbcReader" -> jdbc(step.set("format", "jdbc"));
      case "KafkaReader" -> kafka(step.set("format", "kafka"));
      default -> {
        return false;
      }
    }
    step.set("maxRejected", "100%").keep("repartition", "cache");
    return true;
  }

  private static ImportedFusionTask files(ImportedFusionTask step, String format) {
    return step.set("format", format).fill("path").set("incremental", false);
  }

  private static void csv(ImportedFusionTask step) {
    step.set("delimiter", ",")
        .set("escape", "\\")
        .keep("delimiter", "quote", "escape", "charset", "schema", "timeZone", "comment");
    step.conf().get("delimiter").filter("\\t"::equals).ifPresent(it -> step.set("delimiter", "\t"));
    table(step)
        .needless("multiLine", "a quoted field may span lines by default")
        .needless("maxColumns", "the limit is always 10,000 columns")
        .needless(
            "maxCharsPerColumn",
            "a record may always have 16 million characters; the rule maxLength rejects longer"
                + " values")
        .needless(
            "columnNameOfCorruptRecord",
            "bad rows are kept as rejects, which SQL reads as " + step.name() + "_rejected")
        .only(
            "charToEscapeQuoteEscaping",
            step.conf().get("escape").orElseThrow().toString(),
            "The escape character always escapes itself");
    List<Boolean> trims =
        Stream.of("ignoreLeadingWhiteSpace", "ignoreTrailingWhiteSpace")
            .map(key -> step.keys().take(key).map(YamlKeyValueWithLine::isTrue).orElse(false))
            .toList();
    if (!trims.get(0).equals(trims.get(1))) {
      step.keys()
          .owner()
          .refuse(
              "ignoreLeadingWhiteSpace and ignoreTrailingWhiteSpace are one key, trim. Give both"
                  + " the same value, or use ltrim or rtrim in SQL");
    }
    step.set("trim", trims.get(0));
  }

  /** What CSV and Excel share. */
  private static ImportedFusionTask table(ImportedFusionTask step) {
    step.set("header", false)
        .keep("header", "skipLines", "inferSchema", "dateFormat", "timestampFormat");
    step.keys()
        .take("fields")
        .ifPresent(
            fields -> {
              String skipped = step.conf().get("skipLines").orElse("0").toString();
              if (step.conf().get("schema").isPresent()
                  || !skipped.matches("[0-9]{1,8}")
                  || step.conf().get("header").orElseThrow() instanceof HoconBuilder.Raw) {
                fields.refuse(
                    "beside it, schema cannot be set, and header and skipLines cannot be variables."
                        + " Remove one");
                return;
              }
              // These names go by position, whatever the header says.
              if (step.conf().get("header").orElseThrow().toString().equalsIgnoreCase("true")) {
                step.set("header", false).set("skipLines", Integer.parseInt(skipped) + 1);
              }
              step.set("inferSchema", false)
                  .set("schema", Columns.ddl(Columns.strings(ImportedFusionTask.names(fields))));
            });
    return step;
  }

  private static void cobol(ImportedFusionTask step) {
    step.set("copybookFormat", "standard")
        .keep(
            "copybook",
            "bookname:prefix",
            "recordformat:recordFormat",
            "font:codePage",
            "emptyvalue:emptyValue",
            "number",
            "tree")
        .only("copybookformat", "1", "Remove it, and then set copybookFormat to long or free")
        .only(
            "nullvalue",
            step.conf().get("emptyValue").orElse("").toString(),
            "Low values count as empty: give it as emptyvalue, or use coalesce in SQL")
        .only("split", "0", "Remove it, and then choose among the layouts with redefines");
    step.keys()
        .take("binaryformat")
        .ifPresent(
            entry -> {
              if (entry.text().matches("[0-4]")) {
                step.set("binaryFormat", BINARY_FORMATS.get(Integer.parseInt(entry.text())));
              } else {
                entry.refuse("expected a number from 0 to 4");
              }
            });
  }

  private static void jdbc(ImportedFusionTask step) {
    step.keep(
        "url",
        "driver",
        "user",
        "password",
        "partitionColumn",
        "lowerBound",
        "upperBound",
        "numPartitions",
        "fetchsize",
        "repartition",
        "cache");
    step.keys()
        .require("table")
        .ifPresent(
            table -> {
              Matcher query = SUBQUERY.matcher(table.text());
              Matcher filled =
                  SUBQUERY.matcher(query.matches() ? FusionVariableTranslator.atRun(table) : "");
              if (filled.matches()) {
                step.set("query", requireNonNullElse(filled.group(1), filled.group(2)).strip());
              } else {
                step.set("table", step.value(table));
              }
            });
    step.keys()
        .take("where")
        .ifPresent(
            where -> {
              step.set("where", FusionVariableTranslator.atRun(where));
              where.note("the database now evaluates it, not Spark");
            });
    step.conf().setIfAny("properties", step.block(""));
  }

  private static void kafka(ImportedFusionTask step) {
    step.keep("topic").set("valueFormat", "avro").keep("schema:avroSchema", "ranges");
    if (step.conf().get("ranges").isPresent()) {
      step.needless("offsets", "ranges wins, as in Fusion");
    }
    step.keep("offsets").conf().setIfAny("kafka", step.block("kafka."));
    if (step.conf().get("ranges").or(() -> step.conf().get("offsets")).isPresent()) {
      step.set("incremental", false);
    } else {
      boolean grouped =
          step.conf().get("kafka").flatMap(it -> ((HoconBuilder) it).get("group.id")).isPresent();
      step.set("startFrom", grouped ? "group" : "earliest").keep("maxSize:maxRecordsPerPartition");
      step.keys().owner().note("each run goes on from where the last one ended");
    }
  }
}
