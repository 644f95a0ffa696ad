package dev.millrace.connectors.jdbc.source;

import dev.millrace.connectors.jdbc.JdbcConnectionFactory;
import dev.millrace.connectors.jdbc.JdbcSession;
import dev.millrace.support.spark.JavaSerialization;
import dev.millrace.validation.Columns;
import dev.millrace.validation.Misfit;
import dev.millrace.validation.Problem;
import java.io.Serializable;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Runs a part's query on an executor. Each row has the fields, and then its problems.
 *
 * @param shown the source's names for the fields
 * @param snapshot the state of PostgreSQL that all parts are to see, if they share one
 */
record JdbcQueryPartitionReader(
    JdbcConnectionFactory database,
    String title,
    StructType fields,
    List<String> shown,
    List<ResultSetColumnReader> kinds,
    int fetchSize,
    @Nullable String snapshot)
    implements Serializable {
  /** Describes the rows of some queries. */
  Dataset<Row> rows(SparkSession spark, List<FromClause> parts) {
    List<byte[]> tasks = parts.stream().map(part -> JavaSerialization.pack(List.of(part))).toList();
    return spark.createDataFrame(
        JavaSparkContext.fromSparkContext(spark.sparkContext())
            .parallelize(tasks, tasks.size())
            .flatMap(task -> open(JavaSerialization.unpack(task, FromClause.class).get(0))),
        fields.add(Columns.PROBLEMS, Problem.LIST));
  }

  private Iterator<Row> open(FromClause part) {
    try {
      JdbcSession session = database.connect();
      TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> close(session));
      session.beginReading(snapshot);
      List<String> names = new ArrayList<>();
      for (int i = 0; i < kinds.size(); i++) {
        names.add(kinds.get(i).select(session.quote(fields.fieldNames()[i])));
      }
      PreparedStatement query =
          session.prepare(
              "SELECT " + String.join(", ", names) + " FROM " + part.sql(),
              part.values().toArray());
      query.setFetchSize(fetchSize);
      ResultSet result = query.executeQuery();
      return Stream.generate(() -> next(result))
          .takeWhile(Optional::isPresent)
          .map(Optional::orElseThrow)
          .iterator();
    } catch (SQLException e) {
      throw JdbcSourceQuery.failure(database, title, e);
    }
  }

  private Optional<Row> next(ResultSet result) {
    TaskContext.get().killTaskIfInterrupted();
    try {
      if (!result.next()) {
        return Optional.empty();
      }
      Object[] values = new Object[kinds.size() + 1];
      List<Row> problems = new ArrayList<>(0);
      for (int i = 0; i < kinds.size(); i++) {
        values[i] = value(result, i);
        String text = values[i] == null ? result.getString(i + 1) : null;
        if (text != null) {
          StructField field = fields.fields()[i];
          problems.add(
              RowFactory.create(
                  shown.get(i), Problem.TYPE, Misfit.of(field.dataType()).getMessage(), text));
        }
      }
      values[kinds.size()] = problems.toArray(Row[]::new);
      return Optional.of(RowFactory.create(values));
    } catch (SQLException e) {
      throw JdbcSourceQuery.failure(database, title, e);
    }
  }

  /**
   * Null for one that does not fit. If the connection is at fault, asking for its text fails too.
   */
  private @Nullable Object value(ResultSet result, int column) {
    try {
      return kinds.get(column).fetch(result, column + 1);
    } catch (SQLException | DateTimeException e) {
      return null;
    }
  }

  static void close(JdbcSession session) {
    try {
      session.close();
    } catch (SQLException e) {
      LoggerFactory.getLogger(JdbcQueryPartitionReader.class)
          .warn("A connection that has only read did not close", e);
    }
  }
}
