package dev.millrace.internal.config;

import dev.millrace.spi.FileReader;
import dev.millrace.spi.Option;
import dev.millrace.spi.Source;
import java.time.Duration;

/** What a source reads, and how. */
public sealed interface Origin {
  Option<Boolean> INCREMENTAL =
      Option.bool("incremental", "Whether a run reads only what is new.").orElse(true);
  Option<Duration> EXPECT_NEW_WITHIN =
      Option.duration("expectNewWithin", "Fails a run when nothing has come for this long.");

  /** Whether a run reads only what is new. */
  boolean incremental();

  /** Files. */
  record InFiles(FileSelection selection, FileReader.Reading reading) implements Origin {
    @Override
    public boolean incremental() {
      return selection.incremental();
    }
  }

  /** Records at offsets. */
  record InTopic(OffsetSelection selection, Source.Connection connection) implements Origin {
    @Override
    public boolean incremental() {
      return selection.incremental();
    }
  }
}
