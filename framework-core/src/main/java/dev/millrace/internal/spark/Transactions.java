package dev.millrace.internal.spark;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.typesafe.config.Config;
import dev.millrace.BatchTransaction;
import dev.millrace.MillraceException;
import dev.millrace.RunContext;
import dev.millrace.internal.config.Names;
import dev.millrace.internal.config.TransactionConfig;
import dev.millrace.internal.config.UserClass;
import dev.millrace.internal.config.Variables;
import dev.millrace.internal.run.Plan;
import dev.millrace.support.Failures;
import dev.millrace.support.Secrets;
import dev.millrace.validation.Columns;
import dev.millrace.validation.SqlText;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Calls a workflow's transactions, and says which one failed where. */
final class Transactions {
  private final SparkEngine.Context context;
  private final Map<String, BatchTransaction> instances = new HashMap<>();

  private record Run(
      Supplier<SparkSession> sparks,
      long id,
      Instant time,
      int attempt,
      Config params,
      Map<String, String> variables)
      implements RunContext {
    @Override
    public SparkSession spark() {
      return sparks.get();
    }

    /** Leaves out params and variables, which may hold secrets. */
    @Override
    public String toString() {
      return "run " + id + ", attempt " + attempt;
    }
  }

  private interface Call {
    void on(BatchTransaction instance) throws Exception;
  }

  Transactions(SparkEngine.Context context) {
    this.context = context;
  }

  /** As in: transaction "enriched" (com.acme.Enrich). */
  static String title(TransactionConfig transaction) {
    return "transaction \"%s\"%s"
        .formatted(
            transaction.name(),
            transaction.code().map(code -> " (" + code.name() + ")").orElse(""));
  }

  RunContext run(TransactionConfig transaction, Plan plan, int attempt) {
    // A plan stores no secrets, so those come from this driver's arguments.
    Map<String, String> arguments = new HashMap<>(context.arguments());
    arguments.entrySet().removeIf(it -> !Secrets.isSecret(it.getKey(), it.getValue()));
    arguments.putAll(plan.arguments());
    return new Run(
        context.sparks(),
        plan.id(),
        plan.time(),
        attempt,
        transaction.params(),
        Variables.of(arguments, plan.id(), plan.time()));
  }

  /** The transaction's result. For SQL, the inputs must be views already. */
  Dataset<Row> process(
      TransactionConfig transaction, Map<String, Dataset<Row>> inputs, RunContext run) {
    if (transaction.sql().isPresent()) {
      try {
        String sql = Variables.fillSql(transaction.sql().get(), run.variables());
        Predicate<String> isColumn =
            name ->
                inputs.values().stream()
                    .anyMatch(rows -> Columns.find(rows.schema(), name).isPresent());
        String stopped = SqlText.at(sql, run.time().atZone(context.zone()), isColumn);
        Dataset<Row> asWritten = run.spark().sql(sql);
        // A column that has no alias must not be named after the day.
        return stopped.equals(sql) ? asWritten : run.spark().sql(stopped).toDF(asWritten.columns());
      } catch (Exception e) {
        throw new MillraceException(
            "The SQL of %s failed: %s. Correct it and run again."
                .formatted(title(transaction), Failures.describe(e)),
            e);
      }
    }
    call(transaction, "preprocess", instance -> instance.preprocess(run));
    List<Dataset<Row>> result = new ArrayList<>();
    Map<String, Dataset<Row>> named =
        new LinkedHashMap<>(inputs) {
          @Override
          public Dataset<Row> get(Object name) {
            return requireNonNull(
                inputs.get(name),
                () ->
                    "it has no input \"%s\". %s"
                        .formatted(name, Names.suggest(String.valueOf(name), keySet())));
          }
        };
    call(
        transaction,
        "processBatch",
        instance ->
            result.add(
                requireNonNull(
                    instance.processBatch(named, run), "it returned null, not a dataset")));
    return result.get(0);
  }

  void persist(TransactionConfig transaction, Dataset<Row> result, RunContext run) {
    call(transaction, "persistBatch", instance -> instance.persistBatch(result, run));
  }

  void rollback(Plan plan, int attempt) {
    List<MillraceException> failures = new ArrayList<>();
    List<TransactionConfig> all = new ArrayList<>(context.config().transactions());
    Collections.reverse(all);
    for (TransactionConfig transaction : all) {
      try {
        if (transaction.overrides("rollbackBatch")) {
          call(
              transaction,
              "rollbackBatch",
              instance -> instance.rollbackBatch(run(transaction, plan, attempt)));
        }
      } catch (MillraceException e) {
        failures.add(e);
      }
    }
    if (!failures.isEmpty()) {
      throw new MillraceException(
          failures.stream().map(Throwable::getMessage).collect(joining("\n")), failures.get(0));
    }
  }

  private void call(TransactionConfig transaction, String method, Call call) {
    UserClass<BatchTransaction> code = transaction.code().orElseThrow();
    String step = "its constructor";
    try {
      BatchTransaction instance = instances.get(transaction.name());
      if (instance == null) {
        instance = code.create();
        instances.put(transaction.name(), instance);
      }
      step = method;
      call.on(instance);
    } catch (Throwable e) {
      throw new MillraceException(
          "%s failed in %s%s: %s. Mend the cause and run again."
              .formatted(
                  StringUtils.capitalize(title(transaction)),
                  step,
                  code.placeOf(e),
                  Failures.describe(e)),
          e);
    }
  }
}
