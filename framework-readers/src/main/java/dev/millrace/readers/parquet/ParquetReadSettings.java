package dev.millrace.readers.parquet;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;

/**
 * What decides how a Parquet file is read. Files with the same signature are read together.
 *
 * @param foreign the types that Spark cannot read, by the index of their column among the leaves
 * @param needsRowReader whether it has an encoding that Spark's vectorized reader does not know
 * @param growth by how many bytes {@link DuplicateColumnRenamer} makes its footer longer at most; 0
 *     if it has none
 * @param shortDecimals the decimal types of up to 18 digits that it stores as bytes
 * @param schema differs whenever the columns do
 */
record ParquetReadSettings(
    Map<Integer, UnsupportedParquetType> foreign,
    boolean needsRowReader,
    int growth,
    List<String> shortDecimals,
    String schema) {
  private static final int SHORT_DIGITS = 18;
  private static final int BYTES_OF_ALIAS = 64;

  /**
   * With {@code exactInt96}, digits below a microsecond in INT96 are not left for Spark to drop.
   */
  static ParquetReadSettings of(ParquetFooter footer, boolean exactInt96) {
    List<SchemaElement> leaves = footer.leaves();
    Map<Integer, UnsupportedParquetType> foreign = new TreeMap<>();
    for (int i = 0; i < leaves.size(); i++) {
      int leaf = i;
      UnsupportedParquetType.of(leaves.get(i))
          .filter(
              type ->
                  type.kind() != UnsupportedParquetType.Kind.INT96
                      || (exactInt96 && !footer.isWrittenBySpark()))
          .ifPresent(type -> foreign.put(leaf, type));
    }
    return new ParquetReadSettings(
        foreign,
        footer
            .chunks()
            .anyMatch(chunk -> chunk.getEncodings().contains(Encoding.BYTE_STREAM_SPLIT)),
        DuplicateColumnRenamer.resolve(footer)
            ? BYTES_OF_ALIAS * (footer.metadata().getSchemaSize() + (int) footer.chunks().count())
            : 0,
        leaves.stream()
            .filter(
                leaf ->
                    leaf.getType() == Type.BYTE_ARRAY
                        && leaf.getConverted_type() == ConvertedType.DECIMAL
                        && leaf.getPrecision() <= SHORT_DIGITS)
            .map(leaf -> "decimal(%s,%s)".formatted(leaf.getPrecision(), leaf.getScale()))
            .toList(),
        footer.metadata().getSchema() + footer.sparkSchema());
  }

  /** That of a file which is left to Spark. */
  static ParquetReadSettings plain(String schema) {
    return new ParquetReadSettings(Map.of(), false, 0, List.of(), schema);
  }

  /** Reads what {@link #text} has written. */
  static ParquetReadSettings parse(String text) {
    String[] lines = text.split("\n", 5);
    Map<Integer, UnsupportedParquetType> foreign = new TreeMap<>();
    for (String entry : StringUtils.split(lines[0], ' ')) {
      foreign.put(
          Integer.valueOf(StringUtils.substringBefore(entry, '=')),
          UnsupportedParquetType.parse(StringUtils.substringAfter(entry, '=')));
    }
    return new ParquetReadSettings(
        foreign,
        Boolean.parseBoolean(lines[1]),
        Integer.parseInt(lines[2]),
        List.of(StringUtils.split(lines[3], ' ')),
        lines[4]);
  }

  String text() {
    return String.join(
        "\n",
        foreign.entrySet().stream()
            .map(entry -> entry.getKey() + "=" + entry.getValue().text())
            .collect(joining(" ")),
        Boolean.toString(needsRowReader),
        Integer.toString(growth),
        String.join(" ", shortDecimals),
        DigestUtils.sha256Hex(schema));
  }
}
