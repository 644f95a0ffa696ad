package dev.millrace.readers.excel;

import static java.util.stream.Collectors.joining;

import dev.millrace.readers.chars.HeaderColumnMapping;
import dev.millrace.readers.chars.ParsedTextFieldValues;
import dev.millrace.readers.chars.TextFieldRecordReader;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.apache.commons.text.StringEscapeUtils;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** The rows of one sheet below its header. A row's line is its number, and its raw text is CSV. */
final class ExcelRecordReader extends TextFieldRecordReader {
  private final ExcelFormat.SheetLayout layout;
  private final SheetRowIterator rows;
  private final int[] fieldOf;
  private final StructField[] columns;
  private final Set<String> unread;
  private final StringBuilder text = new StringBuilder();
  private final int[] ends;

  ExcelRecordReader(ExcelFormat.SheetLayout layout, SheetRowIterator rows, StructType schema) {
    super(new ParsedTextFieldValues(schema, layout.format().cells()));
    HeaderColumnMapping binding =
        new HeaderColumnMapping(List.of(schema.fieldNames()), layout.names());
    this.layout = layout;
    this.rows = rows;
    this.fieldOf = binding.fields();
    this.columns = schema.fields();
    this.unread = binding.unread();
    this.ends = new int[columns.length + 1];
    unread.removeIf(name -> name.matches("_c[0-9]+"));
  }

  @Override
  public boolean next() throws IOException {
    do {
      if (!rows.next()) {
        return false;
      }
    } while (rows.number() < layout.firstRow() || isOnlyANote());
    text.setLength(0);
    for (int column = 0; column < columns.length; column++) {
      ExcelCellValue value = valueOf(column);
      boolean exact = value.number() != null && columns[column].dataType() instanceof DoubleType;
      ends[column + 1] =
          text.append(exact ? String.valueOf(value.number()) : value.text()).length();
    }
    cells.begin(text.toString().toCharArray());
    for (int column = 0; column < columns.length; column++) {
      ExcelCellValue value = valueOf(column);
      if (value.fault() != null) {
        cells.misfit(column, value.fault(), value.text());
      } else if (value.typed()) {
        cells.setCanonical(column, ends[column], ends[column + 1]);
      } else {
        cells.set(column, ends[column], ends[column + 1], false);
      }
    }
    checkBeyond();
    return true;
  }

  @Override
  public boolean isCanonical(int column) {
    return valueOf(column).typed();
  }

  @Override
  public boolean isStoredAsText(int column) {
    return !valueOf(column).typed();
  }

  @Override
  public long line() {
    return rows.number();
  }

  @Override
  public String raw() {
    return rows.texts().stream().map(StringEscapeUtils::escapeCsv).collect(joining(","));
  }

  @Override
  public Set<String> unreadColumns() {
    return unread;
  }

  @Override
  public void close() throws IOException {
    rows.close();
  }

  private boolean isOnlyANote() {
    boolean note =
        layout.format().declared() != null
            && rows.values().stream()
                .limit(layout.names().size())
                .allMatch(value -> value.text().isEmpty());
    if (note) {
      checkBeyond();
    }
    return note;
  }

  private ExcelCellValue valueOf(int column) {
    int field = fieldOf[column];
    return field >= 0 && field < rows.values().size()
        ? rows.values().get(field)
        : ExcelCellValue.BLANK;
  }

  /**
   * Cells do not shift, so a note beside the table spoils no row. But with no schema it must not be
   * lost.
   */
  private void checkBeyond() {
    int width = rows.values().size();
    if (width > layout.names().size() && layout.format().declared() == null) {
      cells.malformed(
          "has a value beyond the columns of the first rows; name its column, or set range");
    } else if (width > layout.names().size()) {
      unread.add("_c" + (width - 1));
    }
  }
}
