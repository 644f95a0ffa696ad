package dev.millrace.internal.files;

import dev.millrace.spi.InputFile;
import dev.millrace.support.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.util.HexFormat;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;

/** Tells whether a file's bytes have changed. It guards against accidents, not against forgery. */
public final class ContentHash {
  private static final int BUFFER = 1 << 18;

  private ContentHash() {}

  /** CRC-32C followed by CRC-32: 64 bits, from two checksums that processors compute natively. */
  public static String of(Storage storage, InputFile file) throws IOException {
    CRC32C first = new CRC32C();
    CRC32 second = new CRC32();
    byte[] buffer = new byte[(int) Math.min(BUFFER, file.size() + 1)];
    try (InputStream in = storage.open(file.path())) {
      for (int length = in.read(buffer); length >= 0; length = in.read(buffer)) {
        first.update(buffer, 0, length);
        second.update(buffer, 0, length);
      }
    }
    return HexFormat.of().toHexDigits(first.getValue() << 32 | second.getValue());
  }
}
