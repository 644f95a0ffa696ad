package dev.millrace.readers.cobol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.readers.Records;
import dev.millrace.spi.BadFileException;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CobolReaderTest {
  private static final Charset EBCDIC = Charset.forName("cp037");
  private static final String TABLE =
      "05 N PIC 9. 05 ITEM PIC XX OCCURS 0 TO 3 DEPENDING ON N. 05 TAIL PIC XXX.";

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '@',
      value = {
        "PIC X(6) @ D4D093938599 @ codePage = cp273 @ Müller",
        "PIC X(6) @ D4D093938599 @ tree = false @ M}ller",
        "PIC X(2) @ 4000 @ tree = false @ null",
        "PIC X(2) @ 4000 @ emptyValue = none @ none",
        "PIC S9(3)V99 COMP-3 @ 12345C @ tree = false @ 123.45",
        "PIC S9(3)V99 COMP-3 @ 12345D @ tree = false @ -123.45",
        "PIC S9(3)V99 COMP-3 @ 1A345C @ tree = false @ line 1: F: F is not a packed decimal",
        "PIC S9(3)V99 COMP-3 @ 123455 @ tree = false @ line 1: F: F is not a packed decimal",
        "PIC 9(3) COMP-3 @ 123D @ tree = false @ line 1: F: F is negative, and its PICTURE has no"
            + " S",
        "PIC 9(3)V99 @ 4040404040 @ tree = false @ null",
        "PIC 9(3) BLANK WHEN ZERO @ 404040 @ tree = false @ 0",
        "PIC 9(3) @ F140F3 @ tree = false @ line 1: F: F is not a number in DISPLAY",
        "PIC S9(3) @ F1F2D3 @ tree = false @ -123",
        "PIC S9(3) SIGN LEADING @ D1F2F3 @ number = string @ -123",
        "PIC S99 SIGN IS TRAILING SEPARATE @ F1F260 @ number = double @ -12.0",
        "PIC S9(3) @ 313273 @ binaryFormat = gnuCobol @ -123",
        "PIC S9(3) @ 313253 @ binaryFormat = fujitsu @ -123",
        "PIC S9(4) COMP @ FFFE @ tree = false @ -2",
        "PIC S9(4) COMP @ FEFF @ binaryFormat = intel @ -2",
        "PIC S9(4) COMP-5 @ FEFF @ binaryFormat = fujitsu @ -2",
        "PIC S9(4) COMP-5 @ FFFE @ binaryFormat = bigEndian @ -2",
        "PIC 9(9) COMP-5 @ FFFFFFFF @ tree = false @ 4294967295",
        "PIC 9(18) COMP-5 @ FFFFFFFFFFFFFFFF @ tree = false @ 18446744073709551615",
        "PIC 9(9) COMP @ FFFFFFFF @ tree = false @ line 1: F: F has more digits than its PICTURE",
        "COMP-1 @ C276A000 @ tree = false @ -118.625",
        "USAGE IS COMP-2 @ 4110000000000000 @ tree = false @ 1.0",
        "COMP-1 @ 3FC00000 @ floatFormat = ieee @ 1.5",
        "PIC $$,$$9.99CR @ 5BF16BF2F5F04BF5F0C3D9 @ tree = false @ -1250.50",
        "PIC 99PPP @ F1F2 @ tree = false @ 12000"
      })
  void fieldGivesItsValueOrItsFault(String clauses, String hex, String settings, String row)
      throws IOException {
    assertThat(read("05 F " + clauses + ".", settings, HexFormat.of().parseHex(hex)).rows())
        .containsExactly(row);
  }

  @ParameterizedTest
  @CsvSource({"full, 1AA____END", "used, 1AAEND", "padded, 1AAEND____"})
  void eachLayoutOfATableIsReadByItsOwnSettingAndByNoOther(String layout, String record)
      throws IOException {
    byte[] bytes = record.replace('_', ' ').repeat(3).getBytes(EBCDIC);

    assertThat(read(TABLE, "occursLayout = " + layout, bytes).rows())
        .hasSize(3)
        .containsOnly("1|[AA]|END");
    for (String wrong :
        Stream.of("full", "used", "padded").filter(it -> !it.equals(layout)).toList()) {
      assertThat(outcome(TABLE, "occursLayout = " + wrong, bytes))
          .as(wrong)
          .isNotEmpty()
          .allMatch(row -> row.contains("occursLayout"));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '@',
      value = {
        "recordFormat = V @ 00080000 F0C5D5C4 000A0000 F1C1C1C5D5C4",
        "recordFormat = VB @ 000C0000 00080000 F0C5D5C4 8000000E 000A0000 F1C1C1C5D5C4",
        "recordFormat = VB @ 00160000 00080000 F0C5D5C4 000A0000 F1C1C1C5D5C4",
        "recordFormat = V, descriptorOrder = littleEndian @ 08000000 F0C5D5C4 0A000000"
            + " F1C1C1C5D5C4",
        "recordFormat = V, descriptorOrder = littleEndianLast, descriptorCountsItself = false @"
            + " 00000400 F0C5D5C4 00000600 F1C1C1C5D5C4"
      })
  void variableRecordsAreFoundByTheirDescriptorWords(String settings, String hex)
      throws IOException {
    byte[] bytes = HexFormat.of().parseHex(hex.replace(" ", ""));

    assertThat(read(TABLE, settings, bytes).rows()).containsExactly("0|[]|END", "1|[AA]|END");
    assertThatThrownBy(() -> read(TABLE, settings, Arrays.copyOf(bytes, bytes.length - 1)))
        .hasMessageStartingWith("record 2 is cut short");
  }

  @Test
  void fileWithoutDescriptorWordsIsRefused() {
    assertThatThrownBy(() -> read(TABLE, "recordFormat = V", "1AAEND".getBytes(EBCDIC)))
        .hasMessageContaining("has no descriptor word");
  }

  @Test
  void fieldChoosesAmongAlternatives() throws IOException {
    String book =
        "05 KIND PIC 99. 05 PRICE PIC 9V99. 05 NOTE REDEFINES PRICE. 10 TEXT PIC XX. 10 FILLER PIC"
            + " X. 05 LAST PIC X.";
    byte[] bytes = "01125a02125b03125c01abcd".getBytes(EBCDIC);

    assertThat(read(book, "redefines.KIND { 1 = PRICE, 2 = note }", bytes).rows())
        .containsExactly(
            "1|1.25|null|a",
            "2|null|12|b",
            "line 3: KIND has a value that redefines does not list",
            "line 4: PRICE: PRICE is not a number in DISPLAY");
    assertThat(read(book, "", bytes).rows()).startsWith("1|1.25|12|a").endsWith("1|null|ab|d");
  }

  @Test
  void severalRecordsAreAlternativesThatAFieldInsideThemChooses() throws IOException {
    String book = "05 T PIC X. 05 DAY PIC 99. 01 DETAIL. 05 T PIC X. 05 SUM PIC 9V9.";

    Records.Result result =
        read(book, "redefines.T { H = REC, D = DETAIL }", "H31D25".getBytes(EBCDIC));

    assertThat(result.schema().fieldNames()).containsExactly("REC_T", "DAY", "DETAIL_T", "SUM");
    assertThat(result.rows()).containsExactly("H|31|null|null", "null|null|D|2.5");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '@',
      value = {
        "tree = true, prefix = cu @"
            + " struct<ID:int,HOME:struct<ZIP_CODE:string>,WORK:struct<ZIP_CODE:string>,LINES:array<struct<QTY:bigint>>>",
        "tree = false @"
            + " struct<CU_ID:int,CU_HOME_CU_ZIP_CODE:string,CU_WORK_CU_ZIP_CODE:string,LINES:array<struct<QTY:bigint>>>"
      })
  void columnsAreNestedOrFlat(String settings, String schema) throws IOException {
    String book =
        "05 CU-ID PIC 9 VALUE 1. 88 NEW VALUE 1 THRU 3, 'A. B'. 05 CU-HOME. 10 CU-ZIP-CODE PIC X."
            + " 05 PIC X. 05 CU-WORK. 10 CU-ZIP-CODE PIC X. 05 LINES OCCURS 2 INDEXED BY I USAGE"
            + " COMP-3. 10 QTY PIC 9(10).";

    assertThat(read(book, settings, new byte[0]).schema().catalogString()).isEqualTo(schema);
  }

  @Test
  void fixedRecordsAreSplitWithTheirNumbers() throws IOException {
    Path file = Files.write(folder.resolve("a"), "12x1a 34 ".repeat(300).getBytes(EBCDIC));
    String settings = "copybook = \"01 F PIC 99.\", recordLength = 3";

    Records.Result split = Records.read(new CobolReader(), settings, file, 100);

    assertThat(split.splits()).isGreaterThan(20);
    assertThat(split.records())
        .hasSize(900)
        .isEqualTo(Records.read(new CobolReader(), settings, file, 1 << 26).records());
    assertThat(split.records().get(898).raw()).isEqualTo("F18140");
  }

  private List<String> outcome(String items, String settings, byte[] bytes) throws IOException {
    try {
      return read(items, settings, bytes).rows();
    } catch (BadFileException e) {
      return List.of(e.getMessage());
    }
  }

  private Records.Result read(String items, String settings, byte[] bytes) throws IOException {
    return Records.read(
        new CobolReader(),
        "copybook = \"01 REC. " + items + "\"\n" + settings,
        Files.write(folder.resolve("a"), bytes),
        1 << 26);
  }
}
