package dev.millrace.importers.fusion;

import dev.millrace.importers.translation.HoconBuilder;
import dev.millrace.readers.yaml.StrictYamlBlockReader;
import dev.millrace.readers.yaml.YamlKeyValueWithLine;
import java.util.List;
import java.util.Optional;

/** Fusion's writers as outputs, which append; and what is no Spark as tasks. */
final class FusionWriterToOutputTranslator {
  private static final String MINUTE = "60000";

  private FusionWriterToOutputTranslator() {}

  /** False if the processor is no writer. */
  static boolean translate(String processor, ImportedFusionTask step) {
    switch (processor) {
      case "AvroWriter" -> files(step, "avro");
      case "OrcWriter" -> files(step, "orc");
      case "ParquetWriter" -> files(step, "parquet");
      case "JsonWriter" -> files(step, "json");
      case "CsvWriter" ->
          files(step, "csv")
              .set(
                  "options",
                  new ImportedFusionTask(
                          step.name(), step.keys(), new HoconBuilder(), step.defaults())
                      .set("header", false)
                      .set("escape", "\\")
                      .keep("header", "delimiter", "quote", "escape", "nullValue", "dateFormat")
                      .conf());
      case "KafkaWriter" -> kafka(step);
      default -> {
        return false;
      }
    }
    step.keep("coalesce");
    if (step.conf().get("coalesce").isPresent()) {
      step.needless("repartition", "coalesce wins, as in Fusion");
    }
    step.keep("repartition");
    for (String moment : List.of("onSuccess", "onFailure")) {
      step.keys()
          .take(moment)
          .ifPresent(
              list ->
                  step.conf()
                      .setIfAny(
                          moment,
                          list.items().stream()
                              .flatMap(item -> extension(item, step).stream())
                              .toList()));
    }
    return true;
  }

  /** Gives the pause between its looks. */
  static Object copy(ImportedFusionTask step) {
    step.set("task", "copy")
        .set("name", step.name())
        .fill("source")
        .fill("target")
        .keep("pattern", "recursive")
        .set("wait", millis(step, "wait"))
        .keep(
            "digest", "compressCodec", "sourceUser", "sourceKeytab", "targetUser", "targetKeytab");
    step.conf().get("recursive").ifPresent(it -> step.set("flatten", true));
    step.keys()
        .take("staging")
        .ifPresent(entry -> step.set("staging", FusionVariableTranslator.atRun(entry)));
    for (String hook : List.of("beforeCopy", "afterCopy")) {
      step.keys()
          .take(hook)
          .ifPresent(
              entry -> {
                step.set(hook, step.value(entry));
                entry.note("make this class implement dev.millrace.tasks.files.CopyHook");
              });
    }
    return millis(step, "interval");
  }

  private static ImportedFusionTask files(ImportedFusionTask step, String format) {
    step.set("format", format)
        .fill("path")
        .set("filePrefix", step.name().replaceAll("[^\\p{L}0-9]", "") + "-");
    step.keys()
        .take("partitionBy")
        .ifPresent(entry -> step.set("partitionBy", ImportedFusionTask.names(entry)));
    return step.keep("filePrefix", "verifyCounts", "user", "keytab")
        .needless("staging", "files are always staged in the output's own hidden folder");
  }

  private static void kafka(ImportedFusionTask step) {
    step.set("format", "kafka")
        .keep("topic")
        .set("partitions", 1)
        .set("valueFormat", "avro")
        .conf()
        .setIfAny("kafka", step.block("kafka."));
    if (step.conf()
        .get("kafka")
        .flatMap(it -> ((HoconBuilder) it).get("schema.registry.url"))
        .isEmpty()) {
      step.set("avroSchema", "derived");
    }
    step.keys()
        .take("keyColumn")
        .ifPresent(entry -> step.set("keyColumn", ImportedFusionTask.names(entry)));
  }

  private static Optional<HoconBuilder> extension(
      YamlKeyValueWithLine entry, ImportedFusionTask writer) {
    ImportedFusionTask step =
        new ImportedFusionTask(
            writer.name(), new StrictYamlBlockReader(entry), new HoconBuilder(), writer.defaults());
    switch (FusionConfigImporter.processor(step.keys())) {
      case "JdbcExec" -> {
        step.set("task", "sql").keep("url", "driver", "user", "password").set("ignoreErrors", true);
        step.keys()
            .require("sql")
            .ifPresent(
                sql ->
                    step.set(
                        "script",
                        FusionVariableTranslator.atRun(sql)
                            .replace("{{rowCount}}", "{{output.rows}}")
                            .replaceAll("\\{\\{path\\.([0-9]+)}}", "{{output.files.$1}}")));
        step.keys().finish();
        return Optional.of(step.conf());
      }
      case "KafkaCommit" -> entry.note("offsets are always committed with the run");
      default ->
          entry.refuse(
              "only the extensions JdbcExec and KafkaCommit are known. Remove this one, and then"
                  + " add a task such as command or code");
    }
    return Optional.empty();
  }

  private static Object millis(ImportedFusionTask step, String key) {
    Object value = step.keys().take(key).map(step::value).orElse(MINUTE);
    return value instanceof HoconBuilder.Raw raw
        ? new HoconBuilder.Raw(raw.text() + "ms")
        : value + "ms";
  }
}
