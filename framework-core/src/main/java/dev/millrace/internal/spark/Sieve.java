package dev.millrace.internal.spark;

import static org.apache.spark.sql.functions.when;

import dev.millrace.support.Parcels;
import dev.millrace.support.records.OwnScan;
import dev.millrace.support.records.Relay;
import dev.millrace.support.records.Tables;
import dev.millrace.validation.Columns;
import java.io.IOException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.CollectionAccumulator;

/**
 * Lets accepted rows pass, stages the rejected ones, and counts both, in whichever job first reads
 * a partition to its end.
 *
 * <p>Spark may read a partition in part, twice or not at all. So each reading writes a file of its
 * own and reports only once it is complete, one report counts for each partition, and {@link
 * #finish} reads the partitions that have none.
 */
final class Sieve {
  private final Dataset<Row> rows;
  private final StructType passed;
  private final Work work;
  private final Relay relay;
  private final SortedMap<Integer, Tally> tallies = new TreeMap<>();

  private record Report(int partition, Tally tally) implements Serializable {}

  /**
   * What tasks need.
   *
   * @param verdict the place in a row of its reject's record, which is null if it is accepted
   */
  private record Work(
      RejectFiles files, List<String> columns, int verdict, CollectionAccumulator<byte[]> reports)
      implements Serializable {}

  /**
   * Takes rows that have the bookkeeping columns.
   *
   * @param passes whether {@link #accepted} is wanted. If not, only what the rules need is read.
   */
  Sieve(Dataset<Row> given, Column rejected, Column problems, RejectFiles files, boolean passes) {
    StructType data = Columns.data(given.schema());
    this.passed = passes ? data : new StructType();
    this.rows =
        given.select(
            Stream.concat(
                    passedColumns(),
                    Stream.of(
                        when(rejected, RejectWriter.record(data, problems))
                            .as("__millrace_verdict")))
                .toArray(Column[]::new));
    this.relay = new Relay(rows);
    this.work =
        new Work(
            files,
            List.of(data.fieldNames()),
            passed.size(),
            given.sparkSession().sparkContext().collectionAccumulator());
  }

  /** The accepted rows. Reading them does the sieve's work. */
  Dataset<Row> accepted() {
    return Tables.load(rows.sparkSession(), new Passage());
  }

  /** Reads what no job has read to its end. */
  Tally finish() {
    Set<Integer> done = done();
    if (done.size() < relay.tasks().size()) {
      Work task = work;
      rows.queryExecution()
          .toRdd()
          .toJavaRDD()
          .foreachPartition(
              partition -> {
                int index = TaskContext.getPartitionId();
                if (!done.contains(index)) {
                  drain(new Sifting(task, index, Relay.reader(partition), true));
                }
              });
      done();
    }
    return Tally.sum(tallies.values());
  }

  private Stream<Column> passedColumns() {
    return Arrays.stream(passed.fieldNames()).map(Columns::named);
  }

  private synchronized Set<Integer> done() {
    for (byte[] parcel : work.reports().value()) {
      Parcels.unpack(parcel, Report.class)
          .forEach(report -> tallies.putIfAbsent(report.partition(), report.tally()));
    }
    return new HashSet<>(tallies.keySet());
  }

  private static void drain(Sifting rows) throws IOException {
    try (rows) {
      boolean more = true;
      while (more) {
        more = rows.next();
      }
    }
  }

  private final class Passage extends OwnScan implements Batch, SupportsReportStatistics {
    Passage() {
      super("millrace", passed, TableCapability.BATCH_READ);
    }

    @Override
    public Batch toBatch() {
      return this;
    }

    @Override
    public InputPartition[] planInputPartitions() {
      return relay.tasks().toArray(InputPartition[]::new);
    }

    @Override
    public PartitionReaderFactory createReaderFactory() {
      return new Readers(work, relay, done());
    }

    @Override
    public Statistics estimateStatistics() {
      Dataset<Row> data = rows.select(passedColumns().toArray(Column[]::new));
      return Tables.size(data.queryExecution().optimizedPlan().stats().sizeInBytes().longValue());
    }
  }

  private record Readers(Work work, Relay relay, Set<Integer> done)
      implements PartitionReaderFactory {
    @Override
    public PartitionReader<InternalRow> createReader(InputPartition task) {
      int index = Relay.indexOf(task);
      return new Sifting(work, index, relay.createReader(task), !done.contains(index));
    }
  }

  /** One reading of one partition. */
  private static final class Sifting implements PartitionReader<InternalRow> {
    private final Work work;
    private final int partition;
    private final PartitionReader<InternalRow> rows;
    private final RejectWriter rejects;
    private boolean owesReport;
    private long read;

    Sifting(Work work, int partition, PartitionReader<InternalRow> rows, boolean owesReport) {
      this.work = work;
      this.partition = partition;
      this.rows = rows;
      this.rejects = new RejectWriter(work.files(), work.columns(), partition);
      this.owesReport = owesReport;
    }

    @Override
    public boolean next() throws IOException {
      while (rows.next()) {
        read++;
        if (rows.get().isNullAt(work.verdict())) {
          return true;
        }
        if (owesReport) {
          rejects.write(rows.get().getStruct(work.verdict(), RejectWriter.FIELDS));
        }
      }
      if (owesReport) {
        owesReport = false;
        work.reports().add(Parcels.pack(List.of(new Report(partition, rejects.finish(read)))));
      }
      return false;
    }

    /** The verdict stays at the row's end, beyond the schema, where Spark does not look. */
    @Override
    public InternalRow get() {
      return rows.get();
    }

    @Override
    public void close() throws IOException {
      rejects.close();
    }
  }
}
