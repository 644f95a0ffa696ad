package dev.millrace.internal.config;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigObject;
import dev.millrace.BatchTransaction;
import dev.millrace.spi.Option;
import dev.millrace.validation.SqlSyntax;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * One entry of {@code transactions}. It has either a class or SQL.
 *
 * @param inputs the datasets that it reads
 * @param persist whether its {@code persistBatch} is called
 */
public record TransactionConfig(
    String name,
    Optional<UserClass<BatchTransaction>> code,
    Optional<String> sql,
    List<String> inputs,
    Config params,
    boolean persist,
    ValidationConfig validation,
    Shape shape) {

  static final Option<String> NAME = Option.string("name", "The name of its result.");

  private static final Option<UserClass<BatchTransaction>> CLASS =
      UserClass.option("class", BatchTransaction.class, "A class or Scala object.");
  private static final Option<String> SQL =
      Option.string("sql", "A query over the earlier datasets.");
  private static final Option<List<String>> INPUTS =
      Option.strings("inputs", "The datasets that a class receives; by default all sources.");
  private static final Option<ConfigObject> PARAMS =
      Block.option("params", "Settings for the class, as RunContext.params().");
  private static final Option<Boolean> PERSIST =
      Option.bool("persist", "Whether persistBatch is called.").orElse(true);

  static TransactionConfig read(
      Block block,
      Datasets datasets,
      List<String> sources,
      Locations locations,
      Map<String, String> variables) {
    String name = block.require(NAME).orElse("unnamed");
    if (block.has(CLASS) == block.has(SQL)) {
      block.refuse("give either class or sql");
    }
    Optional<String> sql = block.find(SQL).map(text -> text.replaceAll("[;\\s]+$", ""));
    Set<String> inputs = new LinkedHashSet<>();
    for (String input : block.find(INPUTS).orElse(sql.isPresent() ? List.of() : sources)) {
      datasets.require(block, INPUTS, input).ifPresent(inputs::add);
    }
    sql.ifPresent(query -> inputs.addAll(tables(block, query, datasets, variables)));
    TransactionConfig config =
        new TransactionConfig(
            name,
            block.find(CLASS),
            sql,
            List.copyOf(inputs),
            block.find(PARAMS).map(ConfigObject::toConfig).orElseGet(ConfigFactory::empty),
            block.get(PERSIST),
            ValidationConfig.read(block, null, locations),
            Shape.read(block));
    if (block.has(NAME)) {
      datasets.define(block, name, config.isValidated(), datasets.incrementalSourcesOf(inputs));
    }
    block.finish();
    return config;
  }

  /** Whether it has rules, and so rejects. */
  public boolean isValidated() {
    return !validation.checks().isEmpty();
  }

  /** Whether it has a {@code persistBatch} of its own that is to be called. */
  public boolean persists() {
    return persist && overrides("persistBatch");
  }

  /** Whether its class has its own version of a method that does nothing by default. */
  public boolean overrides(String name) {
    return code.stream()
        .flatMap(user -> Arrays.stream(user.type().getMethods()))
        .anyMatch(
            method ->
                method.getName().equals(name)
                    && method.getDeclaringClass() != BatchTransaction.class);
  }

  private static List<String> tables(
      Block block, String query, Datasets datasets, Map<String, String> variables) {
    try {
      SqlSyntax.Tables tables = SqlSyntax.tablesOf(Variables.fillSql(query, variables));
      List<String> read = new ArrayList<>();
      for (String table : tables.read()) {
        // A name with a dot is a table of Spark's catalog.
        boolean foreign =
            table.contains(".") || tables.defined().contains(table.toLowerCase(Locale.ROOT));
        (foreign ? datasets.find(table) : datasets.require(block, SQL, table)).ifPresent(read::add);
      }
      return read;
    } catch (IllegalArgumentException e) {
      block.refuse(SQL, "sql: " + e.getMessage());
      return List.of();
    }
  }
}
