package dev.millrace.spi.output;

import dev.millrace.spi.ConnectorContext;
import dev.millrace.spi.FileWriter;
import dev.millrace.spi.Format;
import dev.millrace.spi.Settings;
import java.util.Optional;

/**
 * A plug-in that makes {@link Output}s. A format of files implements {@link FileWriter} instead.
 */
public interface OutputFormat extends Format {
  /**
   * Reads the settings of one output, and connects to nothing yet. It gives none only after a
   * problem has been recorded.
   */
  Optional<Output> configure(Settings settings, ConnectorContext context);

  /**
   * For an output whose source has several parts: the output for the part with this title. With
   * none, the output gets the source's own rows.
   */
  default Optional<Output> configurePart(
      Settings settings, ConnectorContext context, String title) {
    return Optional.empty();
  }
}
