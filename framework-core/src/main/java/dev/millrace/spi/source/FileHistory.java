package dev.millrace.spi.source;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What became of one file in one source.
 *
 * @param source null if the file is under the path of none
 * @param run the run that last read it
 * @param answer in words
 */
public record FileHistory(
    String workflow, @Nullable String source, String file, @Nullable Long run, String answer) {

  /** What the workflow remembers of its runs. */
  public interface Runs {
    /**
     * The inputs that backfills and replays have given the source, by the run that each went back
     * to.
     */
    Map<Long, SourceInput> repeatedInputs();

    /** A run in words, as in "run 5 of 2024-01-31T02:00:00Z". */
    String describe(long run);

    /** The message of the last run, if that failed. */
    Optional<String> lastFailure();

    /** What the summary of the last run says about the source. */
    List<String> lastNotes() throws IOException;
  }
}
