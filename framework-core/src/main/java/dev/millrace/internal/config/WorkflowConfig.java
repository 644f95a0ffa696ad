package dev.millrace.internal.config;

import com.typesafe.config.ConfigList;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigValue;
import dev.millrace.spi.FileReader;
import dev.millrace.spi.FileWriter;
import dev.millrace.spi.Option;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;

/** One {@code <workflow>.conf}, checked. */
public record WorkflowConfig(
    String name,
    Timing timing,
    Dependencies dependencies,
    int keepRuns,
    List<SourceConfig> sources,
    List<TransactionConfig> transactions,
    List<OutputConfig> outputs) {

  private enum RunMode {
    BATCH
  }

  private static final Option<RunMode> RUN_MODE =
      Option.choice("runMode", RunMode.class, "How the workflow runs.").orElse(RunMode.BATCH);
  private static final Option<Integer> KEEP_RUNS =
      Option.integer("keepRuns", 1, "How many runs the history keeps.").orElse(100);
  private static final Option<ConfigObject> SOURCES =
      Block.option("sources", "What is read, by name.");
  private static final Option<List<ConfigValue>> TRANSACTIONS =
      Option.of("transactions", "list", "What is computed, in order.", WorkflowConfig::list)
          .orElse(List.of());
  private static final Option<ConfigObject> OUTPUTS =
      Block.option("outputs", "What is written, by name.");

  static WorkflowConfig read(
      String name, Block block, AppConfig app, Map<String, String> variables) {
    block.get(RUN_MODE);
    Timing timing = Timing.read(block, app.timeZone());
    Locations locations = new Locations(app, variables);
    Datasets datasets = new Datasets();
    FolderClaims claims = new FolderClaims(app, variables);

    Formats<FileReader> readers = new Formats<>(FileReader.class);
    List<SourceConfig> sources = new ArrayList<>();
    List<String> sourceNames = new ArrayList<>();
    each(
        block.child(SOURCES),
        "source",
        (key, entry) -> {
          Optional<SourceConfig> source =
              SourceConfig.read(key, entry, readers, locations, timing, app.timeZone());
          boolean incremental = source.map(it -> it.files().incremental()).orElse(false);
          datasets.define(entry, key, true, incremental ? Set.of(key) : Set.of());
          sourceNames.add(key);
          source.ifPresent(sources::add);
          source.ifPresent(it -> claims.source(entry, it));
        });

    List<TransactionConfig> transactions = new ArrayList<>();
    for (ConfigValue value : block.get(TRANSACTIONS)) {
      block
          .nested(value, title(value, transactions.size() + 1))
          .ifPresent(
              entry -> {
                TransactionConfig transaction =
                    TransactionConfig.read(entry, datasets, sourceNames, locations, variables);
                claims.rejects(entry, transaction.name(), transaction.validation());
                transactions.add(transaction);
              });
    }

    Formats<FileWriter> writers = new Formats<>(FileWriter.class);
    List<OutputConfig> outputs = new ArrayList<>();
    each(
        block.child(OUTPUTS),
        "output",
        (key, entry) ->
            OutputConfig.read(key, entry, writers, datasets, locations)
                .ifPresent(
                    output -> {
                      claims.output(entry, output);
                      outputs.add(output);
                    }));

    return new WorkflowConfig(
        name,
        timing,
        Dependencies.read(block),
        block.get(KEEP_RUNS),
        sources,
        transactions,
        outputs);
  }

  /** Whether any of its rows go anywhere. If none did, files would count as read for nothing. */
  boolean hasEffect() {
    return !outputs.isEmpty() || hasClass();
  }

  /** Whether any of its transactions is the user's code. */
  public boolean hasClass() {
    return transactions.stream().anyMatch(it -> it.sql().isEmpty());
  }

  /** What each validated dataset demands, by name: all sources, and the transactions with rules. */
  public Map<String, ValidationConfig> validations() {
    Map<String, ValidationConfig> validations = new LinkedHashMap<>();
    sources.forEach(source -> validations.put(source.name(), source.validation()));
    transactions.stream()
        .filter(TransactionConfig::isValidated)
        .forEach(transaction -> validations.put(transaction.name(), transaction.validation()));
    return validations;
  }

  private static void each(Block block, String kind, BiConsumer<String, Block> reader) {
    for (Map.Entry<String, ConfigValue> entry : block.entries()) {
      block
          .nested(entry.getValue(), kind + " \"" + entry.getKey() + "\"")
          .ifPresent(nested -> reader.accept(entry.getKey(), nested));
    }
  }

  private static String title(ConfigValue value, int position) {
    ConfigValue name =
        value instanceof ConfigObject block ? block.get(TransactionConfig.NAME.name()) : null;
    return "transaction " + (name == null ? position : "\"" + name.unwrapped() + "\"");
  }

  private static List<ConfigValue> list(ConfigValue value) {
    if (value instanceof ConfigList list) {
      return list;
    }
    throw new IllegalArgumentException("expected a list, as in [ { name = a, sql = \"...\" } ]");
  }
}
