package dev.millrace.internal.spark;

import dev.millrace.RunListener;
import dev.millrace.internal.config.WorkflowConfig;
import dev.millrace.internal.files.Stamp;
import dev.millrace.internal.run.Engine;
import dev.millrace.internal.run.Plan;
import dev.millrace.support.Storage;
import java.time.ZoneId;
import java.util.Map;

/** Does one workflow's work on rows with Spark. */
public final class SparkEngine implements Engine {
  private final Context context;
  private final Transactions transactions;

  /** What all attempts of a workflow share. */
  public record Context(
      WorkflowConfig config,
      Map<String, String> arguments,
      ZoneId zone,
      Sparks sparks,
      Storage storage,
      RunListener listener) {}

  public SparkEngine(Context context) {
    this.context = context;
    this.transactions = new Transactions(context);
  }

  @Override
  public Attempt begin(Plan plan, int attempt, Stamp stamp, Map<String, String> schemas) {
    return new SparkAttempt(context, transactions, plan, attempt, stamp, schemas);
  }

  @Override
  public void rollback(Plan plan, int attempt) {
    transactions.rollback(plan, attempt);
  }
}
