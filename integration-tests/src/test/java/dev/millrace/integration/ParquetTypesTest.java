package dev.millrace.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testing.InProject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Parquet as programs other than Spark write it. */
class ParquetTypesTest extends InProject {
  private static final String NANOS =
      "required int32 id; required int64 at (TIMESTAMP(NANOS,false)); required int96 old;";
  private static final int JULIAN_DAY_OF_1970 = 2_440_588;

  @Test
  void typesThatSparkLacksAreRead() throws IOException {
    MessageType schema =
        schema(
                "required fixed_len_byte_array(16) u (UUID); required int32 ms (TIME(MILLIS,true));"
                    + " required int64 ns (TIME(NANOS,false)); required binary wide"
                    + " (DECIMAL(50,2)); optional group s { repeated int64 at"
                    + " (TIMESTAMP(NANOS,true)); }")
            .union(
                Types.buildMessage()
                    .required(PrimitiveType.PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY)
                    .length(2)
                    .as(LogicalTypeAnnotation.float16Type())
                    .named("half")
                    .optional(PrimitiveType.PrimitiveTypeName.INT32)
                    .as(LogicalTypeAnnotation.unknownType())
                    .named("none")
                    .named("m"));
    Group row =
        new SimpleGroup(schema)
            .append("u", bytes("00".repeat(15) + "05"))
            .append("ms", 3_723_004)
            .append("ns", 1L)
            .append("wide", bytes("ff"))
            .append("half", bytes("00be"));
    row.addGroup("s").append("at", -1000L);
    write("in/city=S%C3%A3o%20Paulo/a.parquet", row);

    project.pipe("format = parquet", "").run().succeeded();

    assertThat(project.rows())
        .containsExactly(
            "00000000-0000-0000-0000-000000000005|01:02:03.004|00:00:00.000000001|-0.01|{[1969-12-31"
                + " 23:59:59.999999]}|-1.5|null|São Paulo");
  }

  @Test
  void timeThatWouldLoseDigitsIsAReject() throws IOException {
    write("in/a.parquet", nanos(1, 1000, 2000), nanos(2, 1001, 2000), nanos(3, 1000, 2001));

    project.pipe("format = parquet", "").run().succeeded();

    assertThat(project.rows())
        .containsExactly("1|1970-01-01 00:00:00.000001|1970-01-01 00:00:00.000002");
    assertThat(project.reasons()).containsExactly("a.parquet:2 at type", "a.parquet:3 old type");
    assertThat(project.rejects().get(0).at("/values/at").asText())
        .isEqualTo("1970-01-01T00:00:00.000001001");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '@',
      value = {
        "nanoseconds = truncate @ 1|1969-12-31 23:59:59.999999|1970-01-01 00:00:00.000002",
        "schema = \"at string, old string\" @"
            + " 1969-12-31T23:59:59.999999999|1970-01-01T00:00:00.000002001Z",
        "schema = \"id int\" @ 1"
      })
  void nanosecondsCanBeCutKeptAsTextOrLeftOut(String settings, String row) throws IOException {
    write("in/a.parquet", nanos(1, -1, 2001));

    project.pipe("format = parquet, " + settings, "").run().succeeded();

    assertThat(project.rows()).containsExactly(row);
  }

  @Test
  void namesThatSparkRefusesFailAFileOnlyIfBothAreRead() throws IOException {
    write(
        "in/a.parquet",
        new SimpleGroup(schema("required int32 a; required int32 A; required int32 _metadata;"))
            .append("a", 1)
            .append("A", 2)
            .append("_metadata", 3));

    assertThat(project.pipe("format = parquet", "").run().failedWith(1))
        .contains("differ only in letter case");
    project.pipe("format = parquet, schema = \"A int, _metadata int\"", "").run().succeeded();

    assertThat(project.rows()).containsExactly("2|3");
  }

  private static Group nanos(int id, long at, long old) {
    return new SimpleGroup(schema(NANOS))
        .append("id", id)
        .append("at", at)
        .append("old", new NanoTime(JULIAN_DAY_OF_1970, old));
  }

  private static MessageType schema(String columns) {
    return MessageTypeParser.parseMessageType("message m { " + columns + " }");
  }

  private static Binary bytes(String hex) {
    return Binary.fromConstantByteArray(HexFormat.of().parseHex(hex));
  }

  private void write(String name, Group... rows) throws IOException {
    Path scratch = project.folder.resolve(".scratch");
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(scratch))
            .withType((MessageType) rows[0].getType())
            .build()) {
      for (Group row : rows) {
        writer.write(row);
      }
    }
    project.write(name, Files.readAllBytes(scratch));
  }
}
