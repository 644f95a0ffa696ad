package dev.millrace.internal.inspect;

import dev.millrace.internal.config.Hook;
import dev.millrace.internal.config.Origin;
import dev.millrace.internal.config.Outlet;
import dev.millrace.internal.config.SinkConfig;
import dev.millrace.internal.config.SourceConfig;
import dev.millrace.internal.config.TransactionConfig;
import dev.millrace.internal.config.WorkflowConfig;
import dev.millrace.internal.rework.Backfill;
import dev.millrace.spi.Values;
import dev.millrace.support.UserClass;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * What a workflow would do, found by trying it on no rows.
 *
 * @param steps its graph, in the order of a run
 * @param next what the next run would read of each source
 * @param problems what would make it fail
 */
public record Forecast(
    String workflow,
    String environment,
    List<Step> steps,
    Map<String, String> next,
    List<String> warnings,
    List<String> problems) {
  /**
   * One node of the graph.
   *
   * @param kind "task", "source", "transaction" or "output"
   * @param from the datasets that it reads
   * @param columns none if they are not known
   * @param guarantee for one that writes: how often a row or call arrives
   */
  public record Step(
      String kind,
      String name,
      List<String> from,
      String detail,
      List<Preview.Field> columns,
      @Nullable String guarantee) {
    Step with(StructType schema) {
      return new Step(kind, name, from, detail, Preview.Field.of(schema), guarantee);
    }
  }

  /** The graph alone, from the config. */
  public static List<Step> graph(WorkflowConfig config) {
    List<Step> steps = new ArrayList<>(tasks(config, Hook.Moment.BEFORE));
    for (SourceConfig source : config.sources()) {
      Origin origin = source.origin();
      String how =
          origin.byPartitions()
              ? "changed partitions"
              : origin.incremental() ? "what is new" : "whole";
      steps.add(
          new Step(
              "source",
              source.name(),
              List.of(),
              origin.describe() + " (" + how + ")",
              List.of(),
              null));
    }
    for (TransactionConfig it : config.transactions()) {
      steps.add(
          new Step(
              "transaction",
              it.name(),
              it.inputs(),
              it.code().map(UserClass::name).orElse("SQL"),
              List.of(),
              it.persists() ? "persists at least once, under one run id" : null));
    }
    for (Outlet it : config.outlets()) {
      String guarantee =
          (it instanceof SinkConfig sink ? sink.connection().guarantee() : "exactly once")
              + (config.isStream()
                  ? ""
                  : Backfill.obstacle(config, it).isEmpty()
                      ? "; a backfill can replace its rows"
                      : "; no backfill can replace its rows");
      steps.add(
          new Step(
              "output",
              it.name(),
              List.of(it.from()),
              Values.label(it.effect()) + " to " + it.describe(),
              List.of(),
              guarantee));
    }
    steps.addAll(tasks(config, Hook.Moment.ON_SUCCESS));
    steps.addAll(tasks(config, Hook.Moment.ON_FAILURE));
    return steps;
  }

  private static List<Step> tasks(WorkflowConfig config, Hook.Moment moment) {
    return config.hooks(moment).stream()
        .flatMap(
            hook ->
                hook.tasks().stream()
                    .map(
                        task ->
                            new Step(
                                "task",
                                task.name(),
                                hook.output().stream().toList(),
                                Values.label(moment),
                                List.of(),
                                "at least once")))
        .toList();
  }
}
