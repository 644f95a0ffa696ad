package dev.millrace.connectors.hive;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.HiveTableRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import scala.runtime.AbstractPartialFunction;

/** Finds the tables that a view reads, through its subqueries and through other views. */
final class ViewBaseTableFinder extends AbstractPartialFunction<LogicalPlan, LogicalPlan> {
  private final List<CatalogTable> tables = new ArrayList<>();

  private ViewBaseTableFinder() {}

  static List<CatalogTable> of(Dataset<Row> view) {
    ViewBaseTableFinder visitor = new ViewBaseTableFinder();
    // Spark's other ways to visit subqueries return a Seq, whose type differs between versions.
    view.queryExecution().analyzed().transformUpWithSubqueries(visitor);
    return visitor.tables;
  }

  /** Notes the node's table, and leaves every node as it is. */
  @Override
  public boolean isDefinedAt(LogicalPlan node) {
    if (node instanceof HiveTableRelation relation) {
      tables.add(relation.tableMeta());
    } else if (node instanceof LogicalRelation relation && relation.catalogTable().isDefined()) {
      tables.add(relation.catalogTable().get());
    }
    return false;
  }
}
