package dev.millrace.readers.cobol;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A place in one record, with what has been found wrong in it. */
final class CobolRecordDecodingState {
  final List<Fault> faults = new ArrayList<>();

  /** Where each field was last met. */
  final int[] places;

  byte[] bytes = new byte[0];
  int length;
  int at;

  /**
   * The bytes of the elements that tables with a counter did not use, and whether any is no
   * padding.
   */
  int unused;

  boolean unusedHoldData;

  /** The top-level column that is being filled. */
  int column;

  /** Whether the places of later fields are unknown. */
  boolean lost;

  /**
   * One thing that is wrong.
   *
   * @param column -1 for the record as a whole
   * @param hex the bytes of the field, if it is one's fault
   */
  record Fault(int column, String message, @Nullable String hex) {}

  /**
   * A field that has not been met, being in another alternative, is taken to be at its own offset.
   */
  CobolRecordDecodingState(CopybookField.Group record) {
    this.places =
        record
            .all()
            .filter(CopybookField.Field.class::isInstance)
            .mapToInt(CopybookField::offset)
            .toArray();
  }

  void start(byte[] record, int recordLength) {
    bytes = record;
    length = recordLength;
    at = 0;
    unused = 0;
    unusedHoldData = false;
    lost = false;
    faults.clear();
  }

  String hex(int from, int to) {
    return HexFormat.of().withUpperCase().formatHex(bytes, from, to);
  }

  /** Records a fault after which nothing more can be read. */
  void lose(String message) {
    if (!lost) {
      faults.add(new Fault(-1, message, null));
    }
    lost = true;
  }
}
