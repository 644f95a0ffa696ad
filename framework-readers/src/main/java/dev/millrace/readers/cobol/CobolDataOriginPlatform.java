package dev.millrace.readers.cobol;

import java.math.BigInteger;

/** What kind of system wrote the records. */
enum CobolDataOriginPlatform {
  INTEL,
  MAINFRAME,
  FUJITSU,
  BIG_ENDIAN,
  GNU_COBOL;

  private static final int SHORT_DIGITS = 4;
  private static final int INT_DIGITS = 9;
  private static final int LONG_DIGITS = 18;

  /** The bytes of a binary number. */
  int binarySize(int digits) {
    if (digits > LONG_DIGITS) {
      return BigInteger.TEN.pow(digits).bitLength() / Byte.SIZE + 1;
    }
    if (digits <= SHORT_DIGITS) {
      return this == GNU_COBOL && digits <= 2 ? 1 : 2;
    }
    return digits <= INT_DIGITS ? Integer.BYTES : Long.BYTES;
  }

  boolean isLittleEndian(CobolUsageClause usage) {
    return this == INTEL
        || (usage != CobolUsageClause.BINARY && (this == FUJITSU || this == GNU_COBOL));
  }
}
