package dev.millrace.tasks.files;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import org.apache.hadoop.fs.FileStatus;

/** Moves bytes in a way that can be stopped. */
final class InterruptibleCopy {
  private static final int BUFFER = 1 << 16;

  private InterruptibleCopy() {}

  /** Gives the number of bytes, which is one above the limit if there are more. */
  static long copy(InputStream in, OutputStream out, long limit) throws IOException {
    byte[] buffer = new byte[BUFFER];
    long total = 0;
    for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
      if (Thread.currentThread().isInterrupted()) {
        throw new InterruptedIOException("stopped");
      }
      if (count > limit - total) {
        return limit + 1;
      }
      out.write(buffer, 0, count);
      total += count;
    }
    return total;
  }

  /** Takes names such as sha256 and SHA-256, or throws IllegalArgumentException. */
  static MessageDigest digest(String algorithm) {
    try {
      return MessageDigest.getInstance(
          algorithm.replaceFirst("(?i)^sha(?=(1|224|256|384|512)$)", "SHA-"));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalArgumentException(
          "expected an algorithm such as md5, sha1, sha256 or sha512", e);
    }
  }

  /** Tells whether a file has changed. */
  static String version(FileStatus file) {
    return file.getLen() + " " + file.getModificationTime();
  }
}
