package dev.millrace.internal.config;

import dev.millrace.spi.FileReader;
import dev.millrace.support.HadoopLogin;
import dev.millrace.support.Storage;
import java.time.ZoneId;
import java.util.Optional;
import org.apache.spark.sql.types.StructType;

/**
 * The settings of a source that reads files.
 *
 * @param schema the declared columns, if any
 * @param added the columns of {@code addColumns}
 * @param zone the application's time zone
 */
public record FileSourceConfig(
    FileSelectionConfig selection,
    FileReader.Reading reading,
    Optional<HadoopLogin> login,
    Optional<StructType> schema,
    StructType added,
    ZoneId zone) {
  /** The storage through which the files are reached. */
  public Storage storage(Storage common) {
    return login.map(it -> common.as(it, "(?s).*")).orElse(common);
  }
}
