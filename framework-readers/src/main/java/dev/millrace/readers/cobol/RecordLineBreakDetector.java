package dev.millrace.readers.cobol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.millrace.spi.InputFile;
import dev.millrace.support.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * Whether the fixed records of a file are followed by line breaks, as off the mainframe they often
 * are.
 */
enum RecordLineBreakDetector {
  NONE(""),
  /** Each record has its full length, and then this break. */
  LF("\n"),
  CRLF("\r\n"),
  /** Each record is a line of text, whose trailing spaces may have been left out. */
  LINES("");

  private static final int SAMPLE_RECORDS = 100;
  private static final int SAMPLE_BYTES = 1 << 16;

  private final String bytes;

  RecordLineBreakDetector(String bytes) {
    this.bytes = bytes;
  }

  /** What follows each record of full length, with one character for each byte. */
  String bytes() {
    return bytes;
  }

  /**
   * Tells from the start of a file.
   *
   * @param length that of a record
   * @param text whether the records have no binary fields, and are in a code page based on ASCII
   */
  static RecordLineBreakDetector of(Storage storage, InputFile file, int length, boolean text)
      throws IOException {
    int wanted =
        (int)
            Math.min(
                4L * CopybookField.MAX_SIZE,
                Math.max(SAMPLE_BYTES, SAMPLE_RECORDS * (length + 2L)));
    String head;
    try (InputStream in = storage.openContent(file.path())) {
      head = new String(in.readNBytes(wanted), ISO_8859_1);
    }
    boolean whole = head.length() < wanted;
    if (text) {
      boolean wholeRecords =
          (whole ? head.length() : storage.isCompressed(file.path()) ? 0 : file.size()) % length
              == 0;
      return areLines(head, length, wholeRecords) ? LINES : NONE;
    }
    return Stream.of(CRLF, LF)
        .filter(ends -> ends.followsEach(head, length, whole))
        .findFirst()
        .orElse(NONE);
  }

  private static boolean areLines(String head, int length, boolean wholeRecords) {
    // The copybook, or recordLength, may have made room for the line break.
    boolean breakIsInRecord =
        IntStream.rangeClosed(1, head.length() / length)
            .allMatch(record -> head.charAt(record * length - 1) == '\n');
    if (!StringUtils.containsAny(head, '\n', '\r')
        || (head.length() >= length && breakIsInRecord && wholeRecords)) {
      return false;
    }
    List<String> lines = head.lines().toList();
    boolean mostFit =
        lines.stream().filter(line -> line.length() <= length).count() * 2 > lines.size();
    boolean alike =
        lines.size() > 2
            && lines.stream().limit(lines.size() - 1L).map(String::length).distinct().count() == 1;
    // Fixed records may have line breaks inside a field, and then end in the field's padding.
    boolean endsInPadding =
        wholeRecords
            && IntStream.rangeClosed(1, head.length() / length)
                .allMatch(record -> head.charAt(record * length - 1) == ' ');
    return !endsInPadding && (alike || mostFit || (lines.size() <= 2 && !wholeRecords));
  }

  private boolean followsEach(String head, int length, boolean whole) {
    int step = length + bytes.length();
    int rest = head.length() % step;
    return head.length() >= step
        && (!whole || rest == 0 || rest == length)
        && IntStream.range(0, head.length() / step)
            .allMatch(record -> head.startsWith(bytes, record * step + length));
  }
}
