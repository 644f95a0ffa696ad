package dev.millrace.readers.parquet;

import static org.apache.spark.sql.functions.col;

import dev.millrace.support.typed.TypedReader;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.spark.sql.Column;

/** Reads Parquet. */
public final class ParquetReader extends TypedReader {
  @Override
  public String name() {
    return "parquet";
  }

  @Override
  public String signature(Path file, Configuration hadoop) throws IOException {
    try (ParquetFileReader reader =
        ParquetFileReader.open(HadoopInputFile.fromPath(file, hadoop))) {
      FileMetaData footer = reader.getFileMetaData();
      return footer.getSchema()
          + footer
              .getKeyValueMetaData()
              .getOrDefault("org.apache.spark.sql.parquet.row.metadata", "");
    }
  }

  @Override
  public Column line() {
    return col("_metadata.row_index").plus(1);
  }
}
