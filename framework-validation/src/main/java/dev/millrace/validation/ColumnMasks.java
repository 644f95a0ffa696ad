package dev.millrace.validation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.apache.spark.sql.functions.udf;

import java.io.Serializable;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/** The masks of one source. A masked column is a string, and null stays null. */
public final class ColumnMasks implements Serializable {
  public static final ColumnMasks NONE = new ColumnMasks(Map.of(), "");

  /** The name that a mask has in Spark's plans. */
  public static final String FUNCTION = "millrace_mask";

  private static final Pattern HASH = Pattern.compile("[0-9a-f]{64}");
  private static final String ALGORITHM = "HmacSHA256";

  private final TreeMap<String, ColumnMask> byColumn = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final byte[] key;
  private transient @Nullable ThreadLocal<Mac> macs;

  /** The key is that of the hashes. */
  public ColumnMasks(Map<String, ColumnMask> masks, String key) {
    byColumn.putAll(masks);
    this.key = key.getBytes(UTF_8);
  }

  public boolean isEmpty() {
    return byColumn.isEmpty();
  }

  public Set<String> columns() {
    return byColumn.keySet();
  }

  /** The value of a column as it may be shown. */
  public @Nullable String apply(String column, @Nullable String value) {
    ColumnMask mask = byColumn.get(column);
    if (mask == null || value == null) {
      return value;
    }
    return mask.kind() == ColumnMask.Kind.HASH
        ? HexFormat.of().formatHex(mac().doFinal(value.getBytes(UTF_8)))
        : mask.cover(value);
  }

  /** The rows as they may be shown. */
  public Dataset<Row> apply(Dataset<Row> rows) {
    return isEmpty()
        ? rows
        : rows.select(
            Arrays.stream(rows.schema().fields()).map(this::shown).toArray(Column[]::new));
  }

  /**
   * A column of which some values may have been masked before, under the mask of a column. Only a
   * hash would change if it were applied again, so a value that has the form of one is left alone.
   */
  public Column applyIfClear(String column, StructField field) {
    boolean hashes = requireNonNull(byColumn.get(column)).kind() == ColumnMask.Kind.HASH;
    return masked(
        field,
        value ->
            hashes && value != null && HASH.matcher(value).matches()
                ? value
                : apply(column, value));
  }

  private Column shown(StructField field) {
    String name = field.name();
    return byColumn.containsKey(name)
        ? masked(field, value -> apply(name, value)).as(name)
        : Columns.named(name);
  }

  private static Column masked(StructField field, UDF1<@Nullable String, @Nullable String> mask) {
    return udf(mask, DataTypes.StringType)
        .withName(FUNCTION)
        .apply(Columns.asText(Columns.named(field.name()), field.dataType()));
  }

  private Mac mac() {
    ThreadLocal<Mac> known = macs;
    if (known == null) {
      known = ThreadLocal.withInitial(this::newMac);
      macs = known;
    }
    return known.get();
  }

  private Mac newMac() {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(new SecretKeySpec(key, ALGORITHM));
      return mac;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every JDK has " + ALGORITHM, e);
    }
  }
}
