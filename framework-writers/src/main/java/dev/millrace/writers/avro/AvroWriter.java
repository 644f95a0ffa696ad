package dev.millrace.writers.avro;

import dev.millrace.spi.FileWriter;
import dev.millrace.spi.Option;
import dev.millrace.spi.Settings;
import dev.millrace.support.Connectors;
import dev.millrace.writers.SparkWriting;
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
    return List.of(SparkWriting.OPTIONS);
  }

  @Override
  public Writing configure(Settings settings) {
    Connectors.requireAvro(settings, SparkWriting.OPTIONS);
    return new SparkWriting(name(), Map.of(), settings);
  }
}
