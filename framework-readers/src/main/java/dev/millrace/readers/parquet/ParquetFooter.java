package dev.millrace.readers.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Util;

/**
 * The metadata at the end of a Parquet file, as it is stored.
 *
 * @param start the offset of its first byte
 */
record ParquetFooter(FileMetaData metadata, long start) {
  /** The footer's length and the magic number, with which a file ends. */
  static final int TAIL = 8;

  static final byte[] MAGIC = "PAR1".getBytes(UTF_8);

  private static final String SPARK_SCHEMA = "org.apache.spark.sql.parquet.row.metadata";

  /** None for a file that is encrypted, cut short or no Parquet file. */
  static Optional<ParquetFooter> read(FSDataInputStream file, long size) throws IOException {
    if (size < MAGIC.length + TAIL) {
      return Optional.empty();
    }
    byte[] tail = new byte[TAIL];
    file.readFully(size - TAIL, tail);
    int length = ByteBuffer.wrap(tail).order(ByteOrder.LITTLE_ENDIAN).getInt();
    if (!Arrays.equals(tail, Integer.BYTES, TAIL, MAGIC, 0, MAGIC.length)
        || length < 0
        || length > size - TAIL) {
      return Optional.empty();
    }
    long start = size - TAIL - length;
    file.seek(start);
    return Optional.of(
            new ParquetFooter(Util.readFileMetaData(new BufferedInputStream(file)), start))
        .filter(footer -> !footer.metadata().isSetEncryption_algorithm());
  }

  /** The columns that hold values, in the order of the schema and of each row group. */
  List<SchemaElement> leaves() {
    return metadata.getSchema().stream().filter(SchemaElement::isSetType).toList();
  }

  /** The part of each column in each row group. */
  Stream<ColumnMetaData> chunks() {
    return metadata.getRow_groups().stream()
        .flatMap(group -> group.getColumns().stream())
        .map(ColumnChunk::getMeta_data);
  }

  /** Makes Spark take the columns from Parquet's own schema. */
  void dropSparkSchema() {
    if (metadata.isSetKey_value_metadata()) {
      metadata.getKey_value_metadata().removeIf(pair -> pair.getKey().equals(SPARK_SCHEMA));
    }
  }

  /**
   * Spark writes no digits below a microsecond, and notes in the footer which calendar it has used.
   */
  boolean isWrittenBySpark() {
    return !property("org.apache.spark.version").isEmpty() || !sparkSchema().isEmpty();
  }

  String sparkSchema() {
    return property(SPARK_SCHEMA);
  }

  private String property(String key) {
    return Stream.ofNullable(metadata.getKey_value_metadata())
        .flatMap(List::stream)
        .filter(pair -> pair.getKey().equals(key))
        .map(pair -> String.valueOf(pair.getValue()))
        .findFirst()
        .orElse("");
  }
}
