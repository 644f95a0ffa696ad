package dev.millrace.readers.avro;

import dev.millrace.spi.Settings;
import dev.millrace.support.spark.OptionalLibraries;
import dev.millrace.support.typed.SelfDescribingFileReading;
import dev.millrace.support.typed.TypedReader;
import java.io.EOFException;
import java.io.IOException;
import java.time.ZoneId;
import java.util.Arrays;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.mapred.FsInput;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Reads Avro container files. */
public final class AvroReader extends TypedReader {
  @Override
  public String name() {
    return "avro";
  }

  @Override
  public Reading configure(Settings settings, @Nullable StructType schema, ZoneId zone) {
    OptionalLibraries.requireAvro(settings, SelfDescribingFileReading.OPTIONS);
    return super.configure(settings, schema, zone);
  }

  @Override
  public String signature(Path file, Configuration hadoop) throws IOException {
    FileSystem files = file.getFileSystem(hadoop);
    long length = files.getFileStatus(file).getLen();
    try (FSDataInputStream in = files.open(file);
        DataFileReader<Object> avro =
            new DataFileReader<>(new FsInput(file, hadoop), new GenericDatumReader<>())) {
      // Avro takes a file that was cut short for a shorter one. A whole one ends as its header
      // does.
      byte[] first = new byte[DataFileConstants.SYNC_SIZE];
      byte[] last = new byte[DataFileConstants.SYNC_SIZE];
      in.readFully(avro.previousSync() - first.length, first);
      in.readFully(length - last.length, last);
      if (!Arrays.equals(first, last)) {
        throw new EOFException("the file is cut short");
      }
      return avro.getSchema().toString();
    }
  }
}
