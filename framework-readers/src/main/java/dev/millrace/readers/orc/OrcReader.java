package dev.millrace.readers.orc;

import static java.util.stream.Collectors.joining;

import dev.millrace.support.typed.TypedReader;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;

/** Reads ORC. */
public final class OrcReader extends TypedReader {
  @Override
  public String name() {
    return "orc";
  }

  @Override
  public String signature(Path file, Configuration hadoop) throws IOException {
    try (Reader reader = OrcFile.createReader(file, OrcFile.readerOptions(hadoop))) {
      // Spark keeps some types, such as timestamp_ntz, in an attribute.
      return reader.getSchema()
          + Stream.ofNullable(reader.getSchema().getChildren())
              .flatMap(List::stream)
              .map(type -> type.getAttributeValue("spark.sql.catalyst.type"))
              .collect(joining(","));
    }
  }
}
