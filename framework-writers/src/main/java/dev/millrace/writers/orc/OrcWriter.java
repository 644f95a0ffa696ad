package dev.millrace.writers.orc;

import dev.millrace.spi.FileWriter;
import dev.millrace.spi.Option;
import dev.millrace.spi.Settings;
import dev.millrace.writers.SparkFormatWriter;
import java.util.List;
import java.util.Map;

/** Writes ORC. */
public final class OrcWriter implements FileWriter {
  @Override
  public String name() {
    return "orc";
  }

  @Override
  public List<Option<?>> options() {
    return List.of(SparkFormatWriter.OPTIONS);
  }

  @Override
  public Writing configure(Settings settings) {
    return new SparkFormatWriter(name(), Map.of(), settings);
  }
}
