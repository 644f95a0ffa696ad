package dev.millrace.readers.excel;

import static java.util.Objects.requireNonNullElse;

import dev.millrace.spi.BadFileException;
import dev.millrace.spi.InputFile;
import dev.millrace.support.Storage;
import dev.millrace.support.Words;
import dev.millrace.validation.ColumnNames;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.poi.ss.usermodel.Cell;
import org.apache.poi.ss.usermodel.Row;
import org.apache.poi.ss.usermodel.Sheet;
import org.apache.poi.ss.usermodel.Workbook;
import org.jspecify.annotations.Nullable;

/**
 * The rows of an area of one sheet that have anything in them. Each cell is at its own column's
 * place.
 */
final class SheetRows implements Closeable {
  private final Workbook book;
  private final Area area;
  private final boolean from1904;
  private final Iterator<Row> rows;
  private final List<StoredValue> values = new ArrayList<>();
  private long number;

  /** The sheet is a name, a number from 1, or null for the first. */
  SheetRows(Storage storage, InputFile file, @Nullable String sheet, Area area) throws IOException {
    this.book = Workbooks.open(storage, file);
    this.area = area;
    try {
      this.from1904 = Workbooks.countsFrom1904(book);
      this.rows = find(book, sheet, file).rowIterator();
    } catch (RuntimeException e) {
      book.close();
      throw e;
    }
  }

  boolean next() {
    values.clear();
    while (values.isEmpty() && rows.hasNext()) {
      Row row = rows.next();
      if (row.getRowNum() > area.bottom()) {
        return false;
      }
      number = row.getRowNum() + 1L;
      if (row.getRowNum() >= area.top()) {
        row.forEach(this::place);
      }
    }
    return !values.isEmpty();
  }

  /** The row's number, as Excel shows it. */
  long number() {
    return number;
  }

  /** Up to the last that is not blank. */
  List<StoredValue> values() {
    return values;
  }

  List<String> texts() {
    return values.stream().map(StoredValue::text).toList();
  }

  @Override
  public void close() throws IOException {
    book.close();
  }

  private void place(Cell cell) {
    int index = cell.getColumnIndex() - area.left();
    StoredValue value =
        index < 0 || cell.getColumnIndex() > area.right()
            ? StoredValue.BLANK
            : StoredValue.of(cell, from1904);
    if (!value.text().isEmpty()) {
      values.addAll(Collections.nCopies(Math.max(0, index + 1 - values.size()), StoredValue.BLANK));
      values.set(index, value);
    }
  }

  private static Sheet find(Workbook book, @Nullable String wanted, InputFile file) {
    List<String> names =
        IntStream.range(0, book.getNumberOfSheets()).mapToObj(book::getSheetName).toList();
    String sheet = requireNonNullElse(wanted, "1");
    int index = wanted == null ? -1 : new ColumnNames(names).indexOf(sheet);
    if (index < 0 && sheet.matches("[0-9]{1,4}")) {
      index = Integer.parseInt(sheet) - 1;
    }
    if (index < 0 || index >= names.size()) {
      throw new BadFileException(
          file.uri(),
          "it has no sheet \"%s\", only %s. Correct sheet".formatted(sheet, Words.some(names)));
    }
    return book.getSheetAt(index);
  }
}
