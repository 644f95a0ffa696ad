package dev.millrace.internal.spark;

import static java.util.Objects.requireNonNull;

import dev.millrace.internal.config.SourceConfig;
import dev.millrace.internal.run.Plan;
import dev.millrace.validation.DateOrder;
import dev.millrace.validation.Masks;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * A source's rows before its rules.
 *
 * @param complete what made them from the rows of its reader
 * @param unreadColumns after a whole scan, tells of each column that the schema lacks, with its
 *     place
 */
record Input(
    Dataset<Row> rows,
    UnaryOperator<Dataset<Row>> complete,
    Provenance from,
    Consumer<BiConsumer<String, String>> unreadColumns) {
  /** The rejects that the plan replays. This input is their files, or has no rows. */
  Input replayed(
      SourceConfig source,
      Plan plan,
      SparkEngine.Context context,
      Frames frames,
      Map<String, DateOrder> dateOrders) {
    String name = Plan.rejectsOf(source.name());
    Dataset<Row> rejects =
        new RejectFiles(
                context.storage(),
                plan.target(name).toUri(),
                source.name(),
                plan.id(),
                0,
                from,
                Masks.NONE)
            .read(rows.sparkSession(), plan.replaces(name));
    Replayed replayed =
        Replayed.of(
            source, rejects, requireNonNull(plan.rework()).schema(), dateOrders, context.zone());
    boolean reread = source.hasRecords() && from.mayHaveRows();
    Provenance origin = reread ? from : from.replaying(replayed.files());
    Dataset<Row> again =
        reread
            ? frames.freeze(replayed.reread(rows, origin, frames::freeze))
            : replayed.rows(Replayed.columnsOf(source, rows.schema(), origin), origin);
    return new Input(again, UnaryOperator.identity(), origin, unread -> {});
  }

  /** Up to so many rows, for a rehearsal. A reader of records has stopped by itself. */
  Input limited(SourceConfig source, int limit, Frames frames) {
    if (limit == 0) {
      return new Input(
          rows.sparkSession().createDataFrame(List.<Row>of(), rows.schema()),
          UnaryOperator.identity(),
          Provenance.none("source"),
          unread -> {});
    }
    return source.hasRecords()
        ? this
        : new Input(frames.freeze(rows.limit(limit)), UnaryOperator.identity(), from, unread -> {});
  }
}
