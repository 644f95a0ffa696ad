package dev.millrace.readers.parquet;

import dev.millrace.support.spark.PatchedFileBytesForSpark;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;

/**
 * Shows Spark a Parquet file with another footer, in which some columns are plain numbers or bytes.
 * The pages stay as they are, so Spark's own reader decodes them at its usual speed.
 *
 * @param leaves the indexes of those columns
 * @param growth the room that the new names of {@link DuplicateColumnRenamer} need
 */
record ParquetFooterRewriter(List<Integer> leaves, int growth) implements PatchedFileBytesForSpark {
  /** INT96 is encoded exactly as so many bytes are. */
  private static final int INT96_BYTES = 12;

  /** Of the types, only INT96 makes the footer longer, by the few bytes that say its length. */
  private static final int GROWTH_OF_COLUMN = 8;

  private static final int SLACK = 1024;

  @Override
  public long extraBytes() {
    return SLACK + growth + (long) GROWTH_OF_COLUMN * leaves.size();
  }

  @Override
  public FSDataInputStream open(FSDataInputStream file, long size) throws IOException {
    ParquetFooter footer =
        ParquetFooter.read(file, size).orElseThrow(() -> new IOException("The file has changed"));
    DuplicateColumnRenamer.resolve(footer);
    List<SchemaElement> columns = footer.leaves();
    for (int leaf : leaves) {
      SchemaElement column = columns.get(leaf);
      makePlain(column);
      for (RowGroup group : footer.metadata().getRow_groups()) {
        ColumnMetaData chunk = group.getColumns().get(leaf).getMeta_data();
        chunk.setType(column.getType());
        chunk.unsetStatistics();
      }
    }
    ByteArrayOutputStream written = new ByteArrayOutputStream();
    Util.writeFileMetaData(footer.metadata(), written);
    // A reader stops at the end of the metadata, and never sees the zeros that fill the rest.
    ByteBuffer end =
        ByteBuffer.allocate(Math.toIntExact(size + extraBytes() - footer.start()))
            .order(ByteOrder.LITTLE_ENDIAN);
    int length = end.capacity() - ParquetFooter.TAIL;
    end.put(written.toByteArray()).position(length).putInt(length).put(ParquetFooter.MAGIC);
    return new FSDataInputStream(new WithNewEnd(file, footer.start(), end.array()));
  }

  private static void makePlain(SchemaElement column) {
    column.unsetLogicalType();
    column.unsetConverted_type();
    column.unsetPrecision();
    column.unsetScale();
    if (column.getType() == Type.INT96) {
      column.setType(Type.FIXED_LEN_BYTE_ARRAY).setType_length(INT96_BYTES);
    }
  }

  /** A file up to an offset, and then other bytes. */
  private static final class WithNewEnd extends FSInputStream {
    private final FSDataInputStream file;
    private final long endStart;
    private final byte[] end;
    private long position;

    WithNewEnd(FSDataInputStream file, long endStart, byte[] end) {
      this.file = file;
      this.endStart = endStart;
      this.end = end;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
      int count;
      if (position < endStart) {
        file.seek(position);
        count = file.read(buffer, offset, (int) Math.min(length, endStart - position));
      } else {
        int from = (int) Math.min(end.length, position - endStart);
        count = new ByteArrayInputStream(end, from, end.length - from).read(buffer, offset, length);
      }
      position += Math.max(0, count);
      return count;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public void seek(long target) {
      position = target;
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public boolean seekToNewSource(long target) {
      return false;
    }

    @Override
    public void close() throws IOException {
      file.close();
    }
  }
}
