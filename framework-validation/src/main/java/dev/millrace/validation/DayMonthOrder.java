package dev.millrace.validation;

import java.io.Serializable;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** What the dates of a column show about whether 03/04/2024 has its day or its month first. */
public enum DayMonthOrder {
  /** No date has shown an order. */
  UNKNOWN,
  /** Some dates have the day first, but no file has enough of them to settle it. */
  SOME_DAY_FIRST,
  /** Some dates have the month first, but no file has enough of them to settle it. */
  SOME_MONTH_FIRST,
  DAY_FIRST,
  MONTH_FIRST,
  /** There are dates of both orders. */
  MIXED;

  /** How a reject's message starts if its date has two meanings. */
  public static final String AMBIGUOUS = "could be day first or month first";

  private static final String METADATA_KEY = "millrace.dateOrder";
  private static final int DATES_THAT_SETTLE = 3;

  /** The dates of one column of one file that can be read in only one order. */
  public static final class Evidence implements Serializable {
    private final Set<LocalDate> dayFirst = new HashSet<>();
    private final Set<LocalDate> monthFirst = new HashSet<>();

    /** Takes in a value. Text that is no date, or that has two meanings, changes nothing. */
    public void add(String text) {
      MultiFormatDateParser.onlyDayFirst(text).ifPresent(date -> keep(dayFirst, date));
      MultiFormatDateParser.onlyMonthFirst(text).ifPresent(date -> keep(monthFirst, date));
    }

    /** Takes in the evidence of another part of the same file. */
    public void addAll(Evidence other) {
      other.dayFirst.forEach(date -> keep(dayFirst, date));
      other.monthFirst.forEach(date -> keep(monthFirst, date));
    }

    public DayMonthOrder order() {
      return shown(dayFirst, SOME_DAY_FIRST, DAY_FIRST)
          .and(shown(monthFirst, SOME_MONTH_FIRST, MONTH_FIRST));
    }

    private static DayMonthOrder shown(
        Set<LocalDate> dates, DayMonthOrder some, DayMonthOrder settled) {
      return dates.isEmpty() ? UNKNOWN : dates.size() < DATES_THAT_SETTLE ? some : settled;
    }

    private static void keep(Set<LocalDate> dates, LocalDate date) {
      if (dates.size() < DATES_THAT_SETTLE) {
        dates.add(date);
      }
    }
  }

  /** Whether an ambiguous date can be read. */
  public boolean isSettled() {
    return this == DAY_FIRST || this == MONTH_FIRST;
  }

  /** What two files show together. It does not matter which of them was read first. */
  public DayMonthOrder and(DayMonthOrder other) {
    if (this == UNKNOWN || other == UNKNOWN) {
      return this == UNKNOWN ? other : this;
    }
    if (this == MIXED || other == MIXED || hasDayFirst() != other.hasDayFirst()) {
      return MIXED;
    }
    return isSettled() ? this : other;
  }

  /** The order that {@link #attach} has given a column. */
  public static DayMonthOrder of(StructField column) {
    return column.metadata().contains(METADATA_KEY)
        ? valueOf(column.metadata().getString(METADATA_KEY))
        : UNKNOWN;
  }

  /** The orders that {@link #attach} has given a schema, by column name. */
  public static Map<String, DayMonthOrder> in(StructType schema) {
    Map<String, DayMonthOrder> orders = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (StructField column : schema.fields()) {
      orders.put(column.name(), of(column));
    }
    orders.values().removeIf(order -> order == UNKNOWN);
    return orders;
  }

  /** The schema with these orders, and no others, in the metadata of its columns. */
  public static StructType attach(StructType schema, Map<String, DayMonthOrder> orders) {
    return new StructType(
        Arrays.stream(schema.fields())
            .map(column -> orders.getOrDefault(column.name(), UNKNOWN).attachTo(column))
            .toArray(StructField[]::new));
  }

  private StructField attachTo(StructField column) {
    MetadataBuilder metadata =
        new MetadataBuilder().withMetadata(column.metadata()).remove(METADATA_KEY);
    if (this != UNKNOWN) {
      metadata.putString(METADATA_KEY, name());
    }
    return new StructField(column.name(), column.dataType(), column.nullable(), metadata.build());
  }

  private boolean hasDayFirst() {
    return this == DAY_FIRST || this == SOME_DAY_FIRST;
  }
}
