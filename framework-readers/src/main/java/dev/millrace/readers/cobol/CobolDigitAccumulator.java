package dev.millrace.readers.cobol;

import java.math.BigDecimal;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/** Gathers a number digit by digit. An instance is used again and again. */
final class CobolDigitAccumulator {
  private static final long ROOM = Long.MAX_VALUE / 10 - 1;

  private long small;
  private @Nullable BigInteger large;
  private boolean negative;

  CobolDigitAccumulator clear() {
    small = 0;
    large = null;
    negative = false;
    return this;
  }

  void add(int digit) {
    if (large == null && small < ROOM) {
      small = small * 10 + digit;
    } else {
      large =
          (large == null ? BigInteger.valueOf(small) : large)
              .multiply(BigInteger.TEN)
              .add(BigInteger.valueOf(digit));
    }
  }

  void negate() {
    negative = true;
  }

  BigDecimal at(int scale) {
    return large == null
        ? BigDecimal.valueOf(negative ? -small : small, scale)
        : new BigDecimal(negative ? large.negate() : large, scale);
  }
}
