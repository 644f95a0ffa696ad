package dev.millrace.readers.chars;

import dev.millrace.spi.InputFile;
import dev.millrace.support.Storage;
import dev.millrace.support.records.RecordFormat.Split;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The lines of one split that are neither blank nor comments. */
public final class NonBlankLineReader implements Closeable {
  private final Text source;
  private final @Nullable Character comment;
  private final Closeable resource;
  private long number;
  private String text = "";

  /** The text of a line, or null after the last. */
  private interface Text {
    @Nullable String line(long number) throws IOException;
  }

  /** A source's settings for files with a record on each line. */
  public record Format(String charset, int skipLines, @Nullable Character comment)
      implements Serializable {
    public List<Split> splits(Storage storage, InputFile file, long size) throws IOException {
      return TextFileSplitPointFinder.byLines(storage, file, charset, skipLines + 1L, size);
    }

    public NonBlankLineReader open(Storage storage, InputFile file, Split split)
        throws IOException {
      RewindableLineReader window =
          new RewindableLineReader(
              new FileSplitCharacterReader(storage, file, split, charset),
              file.uri(),
              split.line());
      return new NonBlankLineReader(
          window::line, comment, window, Math.max(split.line() - 1, skipLines));
    }

    /** A message as one line, whatever line breaks it has. */
    public NonBlankLineReader of(String message) {
      return new NonBlankLineReader(line -> line == 1 ? message : null, comment, () -> {}, 0);
    }
  }

  private NonBlankLineReader(
      Text source, @Nullable Character comment, Closeable resource, long lineBefore) {
    this.source = source;
    this.comment = comment;
    this.resource = resource;
    this.number = lineBefore;
  }

  /** Moves to the next line. False at the end. */
  public boolean next() throws IOException {
    for (String line = source.line(++number); line != null; line = source.line(++number)) {
      if (!line.isBlank() && !Objects.equals(comment, line.charAt(0))) {
        text = line;
        return true;
      }
    }
    return false;
  }

  public long number() {
    return number;
  }

  public String text() {
    return text;
  }

  @Override
  public void close() throws IOException {
    resource.close();
  }
}
