package dev.millrace.readers.cobol;

import dev.millrace.support.records.RecordReader;
import dev.millrace.validation.Problem;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one split of a COBOL file. A record's line is its number, and its raw text is
 * hexadecimal.
 */
final class CobolRecordReader implements RecordReader {
  private final CobolFormat format;
  private final RecordByteReader in;
  private final CobolFieldDecoder values;
  private final CobolRecordDecoder decoder;
  private final String[] names;
  private final @Nullable Object[] row;
  private final List<Problem> problems = new ArrayList<>();
  private final boolean selfSized;
  private final boolean tableMoves;

  CobolRecordReader(CobolFormat format, RecordByteReader in) {
    this.format = format;
    this.in = in;
    this.values = new CobolFieldDecoder(format.shape().style());
    this.decoder = new CobolRecordDecoder(format, values);
    this.names = format.knownColumns().fieldNames();
    this.row = new Object[names.length];
    this.selfSized = format.isSelfSized() && !in.hasLines();
    this.tableMoves =
        format
            .record()
            .all()
            .anyMatch(
                item ->
                    item instanceof CopybookField.Table table
                        && table.counter() != null
                        && table.offset() + table.size() < format.record().size());
  }

  @Override
  public boolean next() throws IOException {
    if (!(selfSized ? in.peek() : in.next())) {
      return false;
    }
    CobolRecordDecodingState cursor = decoder.read(in.bytes(), in.length(), row);
    if (selfSized) {
      if (cursor.lost || cursor.at > in.length()) {
        throw in.refusal("has no end that can be found. Check occursLayout and the copybook");
      }
      in.consume(cursor.at);
    } else {
      checkRest(cursor);
    }
    problems.clear();
    for (CobolRecordDecodingState.Fault fault : cursor.faults) {
      problems.add(
          fault.column() < 0
              ? Problem.malformed(fault.message())
              : new Problem(names[fault.column()], Problem.TYPE, fault.message(), fault.hex()));
    }
    if (cursor.lost) {
      Arrays.fill(row, null);
    }
    return true;
  }

  @Override
  public @Nullable Object value(int column) {
    return row[column];
  }

  @Override
  public long line() {
    return in.number();
  }

  @Override
  public String raw() {
    return HexFormat.of().withUpperCase().formatHex(in.bytes(), 0, in.length());
  }

  @Override
  public List<Problem> problems() {
    return problems;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  /**
   * A wrong layout leaves data where there should be none. What lies beyond the copybook in a fixed
   * record is not read.
   */
  private void checkRest(CobolRecordDecodingState cursor) {
    int end = format.framing().isFixed() ? format.record().size() : in.length();
    if (in.hasLines() && !values.isPadding(in.bytes(), format.framing().length(), in.length())) {
      cursor.lose("is a line that is longer than the record; check copybook, or set recordLength");
    } else if (!values.isPadding(in.bytes(), cursor.at, end)) {
      cursor.lose("has data after its last field; check copybook, recordFormat and occursLayout");
    } else if (tableMoves
        && cursor.unusedHoldData
        && values.isPadding(in.bytes(), Math.max(0, end - cursor.unused), end)) {
      cursor.lose("has data in unused elements and none at its end; check occursLayout");
    }
  }
}
