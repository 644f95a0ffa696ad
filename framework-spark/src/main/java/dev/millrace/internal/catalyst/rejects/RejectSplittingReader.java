package dev.millrace.internal.catalyst.rejects;

import dev.millrace.support.spark.JavaSerialization;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.util.CollectionAccumulator;
import org.jspecify.annotations.Nullable;

/**
 * One reading of one partition. It gives the accepted rows, writes the others, and reports at its
 * end.
 */
final class RejectSplittingReader implements PartitionReader<InternalRow> {
  private final Work work;
  private final int partition;
  private final PartitionReader<InternalRow> rows;
  private final Verdict verdict;
  private final RejectWriter rejects;
  private boolean owesReport;
  private long read;

  /** What all readings share. */
  record Work(
      DatasetRejectStagingFiles files, List<String> columns, CollectionAccumulator<byte[]> reports)
      implements Serializable {}

  /** What came of a partition that was read to its end. */
  record Report(int partition, ValidationCounts tally) implements Serializable {}

  /** Gives a row's {@link RejectWriter#record}, or null if it is accepted. */
  interface Verdict {
    @Nullable InternalRow on(InternalRow row);
  }

  RejectSplittingReader(
      Work work,
      int partition,
      PartitionReader<InternalRow> rows,
      Verdict verdict,
      boolean owesReport) {
    this.work = work;
    this.partition = partition;
    this.rows = rows;
    this.verdict = verdict;
    this.rejects = new RejectWriter(work.files(), work.columns(), partition);
    this.owesReport = owesReport;
  }

  @Override
  public boolean next() throws IOException {
    try {
      return sift();
    } catch (Exception e) {
      if (work.files().masks().isEmpty() || TaskContext.get().isInterrupted()) {
        throw e;
      }
      throw ErrorRedactor.reword(e);
    }
  }

  @Override
  public InternalRow get() {
    return rows.get();
  }

  @Override
  public void close() throws IOException {
    try (rows) {
      rejects.close();
    }
  }

  /** Reads all of it, for the report alone. */
  void drain() throws IOException {
    try (this) {
      boolean more = true;
      while (more) {
        more = next();
      }
    }
  }

  private boolean sift() throws IOException {
    while (rows.next()) {
      read++;
      InternalRow reject = verdict.on(rows.get());
      if (reject == null) {
        return true;
      }
      if (owesReport) {
        rejects.write(reject);
      }
    }
    if (owesReport) {
      owesReport = false;
      work.reports()
          .add(JavaSerialization.pack(List.of(new Report(partition, rejects.finish(read)))));
    }
    return false;
  }
}
