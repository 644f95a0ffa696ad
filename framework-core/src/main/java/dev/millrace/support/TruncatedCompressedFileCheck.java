package dev.millrace.support;

import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/**
 * Goes under Hadoop's Snappy and LZ4 streams, which take a file that ends in the middle of a block
 * for a shorter file. They read a block's lengths byte by byte and its data as an array, and
 * swallow any IOException: so an end anywhere but between blocks is thrown unchecked.
 */
final class TruncatedCompressedFileCheck extends FilterInputStream {
  private int lengthBytes;
  private boolean dataIsOwed;

  TruncatedCompressedFileCheck(InputStream stored) {
    super(stored);
  }

  @Override
  public int read() throws IOException {
    int next = super.read();
    if (next < 0 && (dataIsOwed || lengthBytes % Integer.BYTES != 0)) {
      throw cutShort();
    }
    lengthBytes += next < 0 ? 0 : 1;
    dataIsOwed |= next > 0;
    return next;
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    int count = super.read(buffer, offset, length);
    if (count < 0) {
      throw cutShort();
    }
    lengthBytes = 0;
    dataIsOwed = false;
    return count;
  }

  private static UncheckedIOException cutShort() {
    return new UncheckedIOException(new EOFException("the file is cut short"));
  }
}
