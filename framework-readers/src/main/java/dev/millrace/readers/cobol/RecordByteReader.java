package dev.millrace.readers.cobol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.millrace.spi.BadFileException;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.Arrays;
import org.apache.commons.io.IOUtils;

/** The bytes of one record after another. Where the next one's start is unknown, the file fails. */
final class RecordByteReader implements Closeable {
  private static final int BUFFER = 1 << 16;

  /** DOS programs end a text file with this byte. */
  private static final int END_OF_FILE = 0x1A;

  private final CobolRecordLengthFormat framing;
  private final RecordLineBreakDetector ends;
  private final URI file;
  private final InputStream in;
  private final byte[] word = new byte[CobolRecordLengthFormat.WORD];
  private byte[] bytes;
  private long number;
  private int length;
  private int leftInBlock;

  RecordByteReader(
      CobolRecordLengthFormat framing,
      RecordLineBreakDetector ends,
      URI file,
      InputStream in,
      long firstNumber) {
    this.ends = ends;
    this.framing = framing;
    this.file = file;
    this.in = new BufferedInputStream(in, BUFFER);
    this.bytes = new byte[framing.isFixed() ? framing.length() : 1 << 16];
    this.number = firstNumber - 1;
  }

  /** Reads a whole record. False at the end. */
  boolean next() throws IOException {
    number++;
    return ends == RecordLineBreakDetector.LINES
        ? nextLine()
        : framing.isFixed() ? nextFixed() : nextVariable();
  }

  /** Whether each record is a line of text. It is padded with spaces, and may be too long. */
  boolean hasLines() {
    return ends == RecordLineBreakDetector.LINES;
  }

  private boolean nextLine() throws IOException {
    int next = readLine();
    while (next >= 0 && length == 0) {
      number++;
      next = readLine();
    }
    if (length == 0 || (next < 0 && length == 1 && bytes[0] == END_OF_FILE)) {
      return false;
    }
    Arrays.fill(bytes, Math.min(length, framing.length()), framing.length(), (byte) ' ');
    length = Math.max(length, framing.length());
    return true;
  }

  /** Gives the byte that has ended the line, or -1 at the end of the file. */
  private int readLine() throws IOException {
    length = 0;
    int next = in.read();
    for (; next >= 0 && next != '\n' && next != '\r'; next = in.read()) {
      if (length == CopybookField.MAX_SIZE) {
        throw refusal(
            "is longer than the limit of 16 MB. Check that the file has one record on each line");
      }
      bytes = length < bytes.length ? bytes : Arrays.copyOf(bytes, 2 * length);
      bytes[length++] = (byte) next;
    }
    in.mark(1);
    if (next == '\r' && in.read() != '\n') {
      in.reset();
    }
    return next;
  }

  private boolean nextFixed() throws IOException {
    length = IOUtils.read(in, bytes);
    if (length > 0 && length < bytes.length) {
      throw refusal(
          "has %s of its %s bytes. Check recordFormat, recordLength, occursLayout and the copybook"
              .formatted(length, bytes.length));
    }
    if (ends != RecordLineBreakDetector.NONE) {
      String end = new String(in.readNBytes(ends.bytes().length()), ISO_8859_1);
      if (!end.isEmpty() && !end.equals(ends.bytes())) {
        throw refusal(
            "is not followed by a line break, as the first records are. Check the copybook");
      }
    }
    return length > 0;
  }

  private boolean nextVariable() throws IOException {
    if (framing.kind() == CobolRecordLengthFormat.Kind.VB && leftInBlock == 0) {
      leftInBlock = descriptor(true);
    }
    length = leftInBlock < 0 ? -1 : descriptor(false);
    if (framing.kind() == CobolRecordLengthFormat.Kind.VB && leftInBlock >= 0) {
      leftInBlock -= CobolRecordLengthFormat.WORD + length;
      if (length < 0 || leftInBlock < 0) {
        throw refusal("does not fit its block. Check recordFormat, and that the file is whole");
      }
    }
    if (length >= 0 && IOUtils.read(in, bytes, 0, length) < length) {
      throw refusal("is cut short. Check descriptorCountsItself, and that the file is whole");
    }
    return length >= 0;
  }

  /**
   * For records that only their own counters end: reads as much as the longest has. False at the
   * end.
   */
  boolean peek() throws IOException {
    number++;
    in.mark(bytes.length);
    length = IOUtils.read(in, bytes);
    return length > 0;
  }

  /** Says how long the record was that {@link #peek} read. */
  void consume(int used) throws IOException {
    in.reset();
    in.skipNBytes(used);
    length = used;
  }

  byte[] bytes() {
    return bytes;
  }

  int length() {
    return length;
  }

  long number() {
    return number;
  }

  BadFileException refusal(String why) {
    return new BadFileException(file, "record " + number + " " + why);
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  /** The length that the next word gives, or -1 at the end. */
  private int descriptor(boolean ofBlock) throws IOException {
    int count = IOUtils.read(in, word);
    int stated = count == 0 ? -1 : framing.lengthIn(word, ofBlock);
    if (count > 0 && (count < word.length || stated < 0)) {
      throw refusal(
          "has no descriptor word. Check recordFormat, descriptorOrder and descriptorCountsItself,"
              + " and that the file was copied with them (FTP: quote site rdw)");
    }
    return stated;
  }
}
