package dev.millrace.validation;

import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.when;

import org.apache.spark.sql.Column;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * One reason to reject a row.
 *
 * @param column the column at fault, or null for the row as a whole
 * @param rule the name of the broken rule
 * @param message what is wrong, without the value
 * @param text the value as written, where it could not be given its type
 */
public record Problem(@Nullable String column, String rule, String message, @Nullable String text) {
  /** The rule that a value breaks when it does not fit its type. */
  public static final String TYPE = "type";

  /** The rule that a record breaks when it cannot be split into its columns. */
  public static final String FORMAT = "format";

  /** How a list of problems is held in a DataFrame. */
  public static final ArrayType LIST =
      DataTypes.createArrayType(
          new StructType()
              .add("column", DataTypes.StringType)
              .add("rule", DataTypes.StringType)
              .add("message", DataTypes.StringType)
              .add("text", DataTypes.StringType));

  /** A value that could not be given its column's type. */
  public static Problem misfit(String column, Misfit why, String text) {
    return new Problem(column, TYPE, String.valueOf(why.getMessage()), text);
  }

  /** A fault in the record as a whole. */
  public static Problem malformed(String message) {
    return new Problem(null, FORMAT, message, null);
  }

  /** A list of one problem where {@code fails} is true, else an empty list. */
  public static Column where(
      Column fails, @Nullable String column, String rule, Column message, Column text) {
    Column problem = struct(lit(column), lit(rule), message, text);
    return when(fails, array(problem).cast(LIST)).otherwise(none());
  }

  /** An empty list of problems. */
  public static Column none() {
    return array().cast(LIST);
  }
}
