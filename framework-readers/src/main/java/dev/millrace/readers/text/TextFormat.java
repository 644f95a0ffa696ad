package dev.millrace.readers.text;

import dev.millrace.readers.chars.CellRecords;
import dev.millrace.readers.chars.Cells;
import dev.millrace.readers.chars.Lines;
import dev.millrace.spi.BadFileException;
import dev.millrace.spi.InputFile;
import dev.millrace.support.Storage;
import dev.millrace.support.records.RecordFormat;
import dev.millrace.support.records.RecordReader;
import dev.millrace.validation.TextStyle;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.StructType;

/** Lines as records. */
record TextFormat(Lines.Format lines, Cells.Style cells) implements RecordFormat {
  @Override
  public TextStyle style() {
    return cells.values();
  }

  @Override
  public Layout survey(Storage storage, InputFile file, long splitSize) throws IOException {
    return new TextLayout(this, lines.splits(storage, file, splitSize));
  }

  private record TextLayout(TextFormat format, List<Split> splits) implements Layout {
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
      return new Records(
          format.lines().open(storage, file, split), new Cells(schema, format.cells()), own[0]);
    }
  }

  static final class Records extends CellRecords {
    private final Lines lines;
    private final int column;

    Records(Lines lines, Cells cells, int column) {
      super(cells);
      this.lines = lines;
      this.column = column;
    }

    @Override
    public boolean next() throws IOException {
      if (!lines.next()) {
        return false;
      }
      cells.begin(lines.text().toCharArray());
      cells.set(column, 0, lines.text().length(), false);
      return true;
    }

    @Override
    public long line() {
      return lines.number();
    }

    @Override
    public String raw() {
      return lines.text();
    }

    @Override
    public void close() throws IOException {
      lines.close();
    }
  }
}
