package dev.millrace.writers.parquet;

import java.util.Arrays;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.datasources.OutputWriter;
import org.apache.spark.unsafe.Platform;

/**
 * Gathers some thousand rows before it writes them. Computing and encoding row by row, in turns,
 * would have each drive the other's code and tables out of the processor's caches.
 */
final class BatchedWriter extends OutputWriter {
  private static final int ROWS = 8192;
  private static final int BYTES = 1 << 20;

  private final OutputWriter out;
  private final UnsafeRow held;
  private final int[] ends = new int[ROWS + 1];
  private byte[] bytes = new byte[0];
  private int count;

  BatchedWriter(OutputWriter out, int columns) {
    this.out = out;
    this.held = new UnsafeRow(columns);
  }

  @Override
  public void write(InternalRow row) {
    if (!(row instanceof UnsafeRow packed)
        || packed.numFields() != held.numFields()
        || packed.getSizeInBytes() > BYTES) {
      flush();
      out.write(row);
      return;
    }
    if (count == ROWS || ends[count] > BYTES) {
      flush();
    }
    int end = ends[count] + packed.getSizeInBytes();
    if (end > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(end, 2 * bytes.length));
    }
    packed.writeToMemory(bytes, (long) Platform.BYTE_ARRAY_OFFSET + ends[count]);
    ends[++count] = end;
  }

  @Override
  public void close() {
    try {
      flush();
    } finally {
      out.close();
    }
  }

  @Override
  public String path() {
    return out.path();
  }

  private void flush() {
    int rows = count;
    count = 0;
    for (int i = 0; i < rows; i++) {
      held.pointTo(bytes, (long) Platform.BYTE_ARRAY_OFFSET + ends[i], ends[i + 1] - ends[i]);
      out.write(held);
    }
  }
}
