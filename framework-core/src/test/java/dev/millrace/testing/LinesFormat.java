package dev.millrace.testing;

import dev.millrace.spi.FileReader;
import dev.millrace.spi.FileWriter;
import dev.millrace.spi.Format;
import dev.millrace.spi.Option;
import dev.millrace.spi.Settings;
import java.time.ZoneId;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** Lets a config name the format of {@link LineEngine}, which reads and writes by itself. */
public abstract class LinesFormat implements Format {
  @Override
  public String name() {
    return "lines";
  }

  @Override
  public List<Option<?>> options() {
    return List.of();
  }

  /** The source format. */
  public static final class In extends LinesFormat implements FileReader {
    @Override
    public Reading configure(Settings settings, StructType schema, ZoneId zone) {
      return (spark, storage, files) -> {
        throw new UnsupportedOperationException("only LineEngine reads this format");
      };
    }
  }

  /** The output format. */
  public static final class Out extends LinesFormat implements FileWriter, FileWriter.Writing {
    @Override
    public Writing configure(Settings settings) {
      return this;
    }

    @Override
    public List<String> write(Dataset<Row> rows, Destination destination) {
      throw new UnsupportedOperationException("only LineEngine writes this format");
    }

    @Override
    public Dataset<Row> readBack(SparkSession spark, StructType schema, Destination destination) {
      throw new UnsupportedOperationException("only LineEngine reads this format");
    }
  }
}
