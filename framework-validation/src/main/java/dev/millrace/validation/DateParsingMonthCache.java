package dev.millrace.validation;

import java.time.LocalDate;

/** Remembers where recent months begin and end: working that out is most of reading a date. */
final class DateParsingMonthCache {
  private static final int SLOTS = 128;

  private final int[] months = new int[SLOTS];
  private final int[] starts = new int[SLOTS];
  private final byte[] lengths = new byte[SLOTS];

  /** As {@link LocalDate#toEpochDay}, for a month and a day of two digits each. */
  long epochDay(int year, int month, int day) {
    int key = year * 100 + month;
    int slot = (year * 12 + month) & (SLOTS - 1);
    if (months[slot] != key || day < 1 || day > lengths[slot]) {
      LocalDate date = LocalDate.of(year, month, day);
      months[slot] = key;
      starts[slot] = (int) date.toEpochDay() - day;
      lengths[slot] = (byte) date.lengthOfMonth();
    }
    return starts[slot] + (long) day;
  }
}
