package dev.millrace.readers.chars;

import dev.millrace.support.records.RecordReader;
import dev.millrace.validation.Problem;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Records whose values lie in {@link ParsedTextFieldValues}. */
public abstract class TextFieldRecordReader implements RecordReader {
  protected final ParsedTextFieldValues cells;

  protected TextFieldRecordReader(ParsedTextFieldValues cells) {
    this.cells = cells;
  }

  @Override
  public final @Nullable Object value(int column) {
    return cells.value(column);
  }

  @Override
  public final boolean isNull(int column) {
    return cells.isNull(column);
  }

  @Override
  public final long plain(int column) {
    return cells.plain(column);
  }

  @Override
  public final List<Problem> problems() {
    return cells.problems();
  }
}
