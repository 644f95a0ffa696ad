package dev.millrace.readers.cobol;

import dev.millrace.spi.BadFileException;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import org.apache.commons.io.IOUtils;

/** The bytes of one record after another. Where the next one's start is unknown, the file fails. */
final class RecordBytes implements Closeable {
  private static final int BUFFER = 1 << 16;

  private final Framing framing;
  private final URI file;
  private final InputStream in;
  private final byte[] word = new byte[Framing.WORD];
  private byte[] bytes;
  private long number;
  private int length;
  private int leftInBlock;

  RecordBytes(Framing framing, URI file, InputStream in, long firstNumber) {
    this.framing = framing;
    this.file = file;
    this.in = new BufferedInputStream(in, BUFFER);
    this.bytes = new byte[framing.isFixed() ? framing.length() : 1 << 16];
    this.number = firstNumber - 1;
  }

  /** Reads a whole record. False at the end. */
  boolean next() throws IOException {
    number++;
    if (framing.isFixed()) {
      length = IOUtils.read(in, bytes);
      if (length > 0 && length < bytes.length) {
        throw refusal(
            "has %s of its %s bytes. Check recordFormat, recordLength, occursLayout and the copybook"
                .formatted(length, bytes.length));
      }
      return length > 0;
    }
    if (framing.kind() == Framing.Kind.VB && leftInBlock == 0) {
      leftInBlock = descriptor(true);
    }
    length = leftInBlock < 0 ? -1 : descriptor(false);
    if (framing.kind() == Framing.Kind.VB && leftInBlock >= 0) {
      leftInBlock -= Framing.WORD + length;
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
