package dev.millrace.readers.excel;

import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.poi.hssf.usermodel.HSSFWorkbook;
import org.apache.poi.ss.usermodel.Cell;
import org.apache.poi.ss.usermodel.CellType;
import org.apache.poi.ss.usermodel.CellValue;
import org.apache.poi.ss.usermodel.FormulaEvaluator;
import org.apache.poi.ss.usermodel.Row;
import org.apache.poi.ss.usermodel.Sheet;

/**
 * Finds the formulas of an xls file that were never calculated. Programs that calculate nothing
 * store 0 or an empty text, and the file has no sure sign of that. So where a column's formulas
 * have no other result, they are calculated here, only to see whether the stored result is theirs.
 */
final class UncalculatedFormulaFinder {
  private static final Pattern CHANGES_BY_ITSELF =
      Pattern.compile("\\b(NOW|TODAY|RAND|RANDBETWEEN)\\(");
  private static final double ROUNDING_NOISE = 1e-9;

  private final FormulaEvaluator evaluator;
  private final Set<Column> withResults = new HashSet<>();
  private boolean changesByItself;

  private record Column(String sheet, int index) {
    static Column of(Cell cell) {
      return new Column(cell.getSheet().getSheetName(), cell.getColumnIndex());
    }
  }

  UncalculatedFormulaFinder(HSSFWorkbook book) {
    this.evaluator = book.getCreationHelper().createFormulaEvaluator();
    for (Sheet sheet : book) {
      for (Row row : sheet) {
        row.forEach(this::add);
      }
    }
  }

  /** The formula without its equals sign, or nothing if POI cannot spell it. */
  static String textOf(Cell cell) {
    try {
      return cell.getCellFormula();
    } catch (RuntimeException e) {
      return "";
    }
  }

  boolean lacksResult(Cell formula) {
    boolean someAreCalculated = !withResults.isEmpty();
    if (withResults.contains(Column.of(formula)) || (someAreCalculated && changesByItself)) {
      return false;
    }
    try {
      CellValue result = evaluator.evaluate(formula);
      return result.getCellType() != formula.getCachedFormulaResultType()
          || (result.getCellType() == CellType.STRING
              ? !result.getStringValue().isEmpty()
              : Math.abs(result.getNumberValue()) > ROUNDING_NOISE);
    } catch (RuntimeException | StackOverflowError e) {
      // POI lacks some functions, and follows a chain of references by recursion.
      return !someAreCalculated;
    }
  }

  private void add(Cell cell) {
    if (cell.getCellType() != CellType.FORMULA) {
      return;
    }
    changesByItself = changesByItself || CHANGES_BY_ITSELF.matcher(textOf(cell)).find();
    CellType type = cell.getCachedFormulaResultType();
    boolean placeholder =
        type == CellType.STRING
            ? cell.getStringCellValue().isEmpty()
            : type == CellType.NUMERIC && cell.getNumericCellValue() == 0;
    if (!placeholder) {
      withResults.add(Column.of(cell));
    }
  }
}
