package dev.millrace.internal.catalyst.rejects;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import scala.runtime.AbstractPartialFunction;

/**
 * A DataFrame's columns as expressions over the rows of its one scan, so that a reader can compute
 * them where it stands, with no stage of Spark's in between.
 */
record InReaderColumnExpressions(Scan scan, List<Expression> columns) {

  /** None unless the DataFrame only selects from a DataSource V2 scan. */
  static Optional<InReaderColumnExpressions> of(Dataset<Row> rows) {
    LogicalPlan top = rows.queryExecution().optimizedPlan();
    LogicalPlan bottom = top;
    while (bottom instanceof Project project) {
      bottom = project.child();
    }
    return bottom instanceof DataSourceV2ScanRelation relation && top instanceof Project project
        ? Optional.of(
            new InReaderColumnExpressions(
                relation.scan(),
                selected(project).stream()
                    .map(it -> bind((Expression) it, project.child()))
                    .toList()))
        : Optional.empty();
  }

  private static Expression bind(Expression expression, LogicalPlan input) {
    return (expression instanceof Alias alias ? alias.child() : expression)
        .transformUp(
            new AbstractPartialFunction<Expression, Expression>() {
              @Override
              public boolean isDefinedAt(Expression part) {
                return part instanceof Attribute;
              }

              @Override
              public Expression apply(Expression part) {
                return origin((Attribute) part, input);
              }
            });
  }

  private static Expression origin(Attribute column, LogicalPlan input) {
    if (input instanceof Project project) {
      NamedExpression selected =
          selected(project).stream()
              .filter(it -> it.exprId().equals(column.exprId()))
              .findFirst()
              .orElseThrow();
      return bind((Expression) selected, project.child());
    }
    return new BoundReference(
        input.schema().fieldIndex(column.name()), column.dataType(), column.nullable());
  }

  /** By Scala's Product, which links on Scala 2.12 and 2.13 alike; projectList() does not. */
  private static List<NamedExpression> selected(Project project) {
    List<NamedExpression> list = new ArrayList<>();
    scala.collection.Iterator<?> items =
        ((scala.collection.Iterable<?>) project.productElement(0)).iterator();
    while (items.hasNext()) {
      list.add((NamedExpression) items.next());
    }
    return list;
  }
}
