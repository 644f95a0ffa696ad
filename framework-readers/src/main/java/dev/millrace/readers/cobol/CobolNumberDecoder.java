package dev.millrace.readers.cobol;

import dev.millrace.validation.Misfit;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.StringUtils;

/** Reads a record's numbers. Each method throws a Misfit for bytes that are none. */
final class CobolNumberDecoder {
  private static final String NOT_PACKED = "not a packed decimal";
  private static final String NOT_DIGITS = "not a number in DISPLAY";
  private static final String UNSIGNED = "is negative, and its PICTURE has no S";
  private static final int NEGATIVE = 0x10;
  private static final int IBM_BIAS = 64;

  private final CobolDataOriginPlatform machine;
  private final char[] characters;
  private final byte[] overpunched = new byte[256];
  private final CobolDigitAccumulator digits = new CobolDigitAccumulator();

  /** The characters are what each byte alone stands for in the code page. */
  CobolNumberDecoder(CobolDataOriginPlatform machine, char[] characters) {
    this.machine = machine;
    this.characters = characters;
    Arrays.fill(overpunched, (byte) -1);
    for (int digit = 0; digit <= 9; digit++) {
      int[] positive;
      int[] negative;
      if (characters[0xF0] == '0') {
        positive = new int[] {0xA0 + digit, 0xC0 + digit, 0xE0 + digit, 0xF0 + digit};
        negative = new int[] {0xB0 + digit, 0xD0 + digit};
      } else if (machine == CobolDataOriginPlatform.FUJITSU) {
        positive = new int[] {'0' + digit, '@' + digit};
        negative = new int[] {'P' + digit};
      } else {
        positive = new int[] {'0' + digit, "{ABCDEFGHI".charAt(digit)};
        negative = new int[] {'p' + digit, "}JKLMNOPQR".charAt(digit)};
      }
      for (int code : positive) {
        overpunched[code] = (byte) digit;
      }
      for (int code : negative) {
        overpunched[code] = (byte) (NEGATIVE + digit);
      }
    }
  }

  /** The value of any field but text and floating point. */
  BigDecimal exact(CopybookField.Field field, byte[] bytes, int at) {
    return switch (field.usage()) {
      case PACKED -> packed(field, bytes, at);
      case DISPLAY ->
          field.picture().kind() == CobolPictureClause.Kind.EDITED
              ? edited(field, bytes, at)
              : zoned(field, bytes, at);
      default -> binary(field, bytes, at);
    };
  }

  /** IBM's floating point has a sign, a power of 16, and a fraction. */
  double floating(CopybookField.Field field, byte[] bytes, int at, boolean ibm) {
    long bits = bits(field, bytes, at);
    if (!ibm) {
      return field.usage() == CobolUsageClause.FLOAT
          ? Float.intBitsToFloat((int) bits)
          : Double.longBitsToDouble(bits);
    }
    int width = (field.size() - 1) * Byte.SIZE;
    double size =
        Math.scalb(
            (double) (bits & ((1L << width) - 1)),
            4 * ((int) (bits >>> width & 0x7F) - IBM_BIAS) - width);
    return (bits >>> width & 0x80) == 0 ? size : -size;
  }

  private BigDecimal packed(CopybookField.Field field, byte[] bytes, int at) {
    digits.clear();
    for (int half = 0; half < field.size() * 2 - 1; half++) {
      int digit = bytes[at + half / 2] >> (half % 2 == 0 ? 4 : 0) & 0xF;
      if (digit > 9 || (half == 0 && digit > 0 && field.picture().digits() % 2 == 0)) {
        throw new Misfit(NOT_PACKED);
      }
      digits.add(digit);
    }
    int sign = bytes[at + field.size() - 1] & 0xF;
    if (sign <= 9) {
      throw new Misfit(NOT_PACKED);
    }
    if (sign == 0xB || sign == 0xD) {
      negate(field);
    }
    return digits.at(field.picture().scale());
  }

  private BigDecimal zoned(CopybookField.Field field, byte[] bytes, int at) {
    digits.clear();
    int end = at + field.size();
    int signAt = field.sign().leading() ? at : end - 1;
    boolean begun = false;
    for (int i = at; i < end; i++) {
      char c = characters[bytes[i] & 0xFF];
      if (i == signAt && field.sign().separate()) {
        separateSign(c);
      } else if (c >= '0' && c <= '9') {
        digits.add(c - '0');
        begun = true;
      } else if (i == signAt) {
        overpunch(field, bytes[i]);
        begun = true;
      } else if (c != ' ' || begun) {
        throw new Misfit(NOT_DIGITS);
      }
    }
    return digits.at(field.picture().scale());
  }

  private void separateSign(char sign) {
    if (sign == '-') {
      digits.negate();
    } else if (sign != '+' && sign != ' ') {
      throw new Misfit(NOT_DIGITS);
    }
  }

  private void overpunch(CopybookField.Field field, byte code) {
    int meaning = overpunched[code & 0xFF];
    if (meaning < 0) {
      throw new Misfit(NOT_DIGITS);
    }
    digits.add(meaning % NEGATIVE);
    if (meaning >= NEGATIVE) {
      negate(field);
    }
  }

  private void negate(CopybookField.Field field) {
    if (!field.picture().signed()) {
      throw new Misfit(UNSIGNED);
    }
    digits.negate();
  }

  private BigDecimal edited(CopybookField.Field field, byte[] bytes, int at) {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < field.size(); i++) {
      int meaning =
          field.picture().signed() && i == field.size() - 1 && !field.sign().separate()
              ? overpunched[bytes[at + i] & 0xFF]
              : -1;
      text.append(
          meaning < 0
              ? "" + characters[bytes[at + i] & 0xFF]
              : meaning % NEGATIVE + (meaning >= NEGATIVE ? "-" : ""));
    }
    String plain =
        StringUtils.replaceChars(text.toString(), " *$,", "").replaceFirst("(CR|DB)$", "-");
    if (!plain.matches("[-+]?[0-9]*\\.?[0-9]*|[0-9]*\\.?[0-9]*[-+]")) {
      throw new Misfit(NOT_DIGITS);
    }
    String number = "0" + StringUtils.strip(plain, "+-");
    BigDecimal size =
        number.contains(".")
            ? new BigDecimal(number)
            : new BigDecimal(new BigInteger(number), field.picture().scale());
    return plain.contains("-") ? size.negate() : size;
  }

  private BigDecimal binary(CopybookField.Field field, byte[] bytes, int at) {
    int unused = Long.SIZE - field.size() * Byte.SIZE;
    boolean signed = field.picture().signed();
    if (unused > 0 || (unused == 0 && signed)) {
      long bits = bits(field, bytes, at);
      return BigDecimal.valueOf(signed ? bits << unused >> unused : bits, field.picture().scale());
    }
    byte[] own = Arrays.copyOfRange(bytes, at, at + field.size());
    if (machine.isLittleEndian(field.usage())) {
      ArrayUtils.reverse(own);
    }
    return new BigDecimal(
        signed ? new BigInteger(own) : new BigInteger(1, own), field.picture().scale());
  }

  private long bits(CopybookField.Field field, byte[] bytes, int at) {
    boolean little = machine.isLittleEndian(field.usage());
    long bits = 0;
    for (int i = 0; i < field.size(); i++) {
      bits = bits << Byte.SIZE | (bytes[little ? at + field.size() - 1 - i : at + i] & 0xFF);
    }
    return bits;
  }
}
