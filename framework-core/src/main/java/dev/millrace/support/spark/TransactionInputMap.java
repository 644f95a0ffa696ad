package dev.millrace.support.spark;

import static java.util.Objects.requireNonNull;

import dev.millrace.support.text.NameSuggestions;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A transaction's inputs. */
public final class TransactionInputMap {
  private TransactionInputMap() {}

  /** A copy whose {@code get} explains a wrong name, where a null would fail some lines later. */
  public static Map<String, Dataset<Row>> of(Map<String, Dataset<Row>> inputs) {
    return new LinkedHashMap<>(inputs) {
      @Override
      public Dataset<Row> get(Object name) {
        return requireNonNull(
            inputs.get(name),
            () ->
                "the transaction has no input \"%s\". %s"
                    .formatted(name, NameSuggestions.suggest(String.valueOf(name), keySet())));
      }
    };
  }
}
