package dev.millrace.readers.text;

import dev.millrace.readers.chars.CellRecords;
import dev.millrace.readers.chars.Cells;
import dev.millrace.readers.chars.LineWindow;
import dev.millrace.readers.chars.Splitter;
import dev.millrace.readers.chars.TextInput;
import dev.millrace.spi.BadFileException;
import dev.millrace.spi.InputFile;
import dev.millrace.support.Storage;
import dev.millrace.support.records.RecordFormat;
import dev.millrace.support.records.RecordReader;
import dev.millrace.validation.TextStyle;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Lines as records. */
record TextFormat(String charset, int skipLines, @Nullable Character comment, Cells.Style cells)
    implements RecordFormat {
  @Override
  public TextStyle style() {
    return cells.values();
  }

  @Override
  public Layout survey(Storage storage, InputFile file, long splitSize) throws IOException {
    return new Lines(this, Splitter.byLines(storage, file, charset, skipLines + 1L, splitSize));
  }

  private record Lines(TextFormat format, List<Split> splits) implements Layout {
    @Override
    public StructType columns() {
      return WholeMessages.COLUMNS;
    }

    @Override
    public RecordReader open(Storage storage, InputFile file, Split split, StructType schema)
        throws IOException {
      int[] own =
          IntStream.range(0, schema.size())
              .filter(i -> !file.hasInFolder(schema.fieldNames()[i]))
              .toArray();
      if (own.length != 1) {
        throw new BadFileException(
            file.uri(),
            "a line of text is one column, and schema has %s. Declare one, or use format = csv"
                .formatted(own.length));
      }
      LineWindow window =
          new LineWindow(
              new TextInput(storage, file, split, format.charset()), file.uri(), split.line());
      return new Records(
          format,
          window::line,
          window,
          new Cells(schema, format.cells()),
          own[0],
          Math.max(split.line() - 1, format.skipLines()));
    }
  }

  /** The text of a line, or null after the last. */
  interface Text {
    @Nullable String line(long number) throws IOException;
  }

  static final class Records extends CellRecords {
    private final TextFormat format;
    private final Text lines;
    private final Closeable source;

    private final int column;
    private long line;
    private String raw = "";

    Records(
        TextFormat format, Text lines, Closeable source, Cells cells, int column, long lineBefore) {
      super(cells);
      this.format = format;
      this.lines = lines;
      this.source = source;

      this.column = column;
      this.line = lineBefore;
    }

    @Override
    public boolean next() throws IOException {
      for (String text = lines.line(++line); text != null; text = lines.line(++line)) {
        if (!text.isBlank() && !Objects.equals(format.comment(), text.charAt(0))) {
          raw = text;
          cells.begin(text.toCharArray());
          cells.set(column, 0, text.length(), false);
          return true;
        }
      }
      return false;
    }

    @Override
    public long line() {
      return line;
    }

    @Override
    public String raw() {
      return raw;
    }

    @Override
    public void close() throws IOException {
      source.close();
    }
  }
}
