package dev.millrace.operations.sandbox;

import dev.millrace.internal.config.OutputSpec;
import dev.millrace.spi.LineageDataset;
import dev.millrace.spi.output.OutputTestDouble;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Points a workflow's outputs at a sandbox's folder, or at memory. */
final class SandboxOutputRedirector {
  private final String folder;
  private final Supplier<SparkSession> spark;
  private final Map<LineageDataset, InMemoryOutputContents> targets = new HashMap<>();

  SandboxOutputRedirector(Path sandbox, Supplier<SparkSession> spark) {
    this.spark = spark;
    this.folder = "file:" + sandbox;
  }

  OutputSpec replace(OutputSpec real) {
    OutputTestDouble testDouble = real.output().testDouble();
    return real.with(
        testDouble instanceof OutputTestDouble.InMemory rules
            ? new InMemoryOutput(real.name(), rules.real(), rules, memoryOf(rules))
            : ((OutputTestDouble.InFolder) testDouble).connect(folder));
  }

  /** All that the target of a real output holds in this sandbox. */
  Dataset<Row> read(OutputSpec real) throws IOException {
    OutputTestDouble testDouble = real.output().testDouble();
    return testDouble instanceof OutputTestDouble.InMemory rules
        ? memoryOf(rules).rows()
        : ((OutputTestDouble.InFolder) testDouble).read(spark.get(), folder);
  }

  /** Outputs that share a real target share this one. */
  private InMemoryOutputContents memoryOf(OutputTestDouble.InMemory rules) {
    return targets.computeIfAbsent(
        rules.real().place(), place -> new InMemoryOutputContents(spark));
  }
}
