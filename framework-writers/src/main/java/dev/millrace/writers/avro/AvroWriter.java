package dev.millrace.writers.avro;

import dev.millrace.spi.FileWriter;
import dev.millrace.spi.Option;
import dev.millrace.spi.Settings;
import dev.millrace.support.spark.OptionalLibraries;
import dev.millrace.writers.SparkFormatWriter;
import java.util.List;
import java.util.Map;

/** Writes Avro container files. */
public final class AvroWriter implements FileWriter {
  @Override
  public String name() {
    return "avro";
  }

  @Override
  public List<Option<?>> options() {
    return List.of(SparkFormatWriter.OPTIONS);
  }

  @Override
  public Writing configure(Settings settings) {
    OptionalLibraries.requireAvro(settings, SparkFormatWriter.OPTIONS);
    return new SparkFormatWriter(name(), Map.of(), settings);
  }
}
