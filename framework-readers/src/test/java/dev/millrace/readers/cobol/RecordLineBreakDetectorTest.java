package dev.millrace.readers.cobol;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.readers.Records;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecordLineBreakDetectorTest {
  private static final String TEXT = "05 K PIC X(2). 05 V PIC X(2).";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "AB12\nCD3 \nEF56\nGH78\n",
        "AB12\r\nCD3 \r\nEF56\r\nGH78",
        "AB12\nCD3\n\nEF56\nGH78\n\u001a",
        "AB12\rCD3\rEF56\rGH78\r",
        "AB12CD3 EF56GH78"
      })
  void linesGiveTheRowsOfFixedRecords(String content) throws IOException {
    for (int splitSize : new int[] {3, 7, 1000}) {
      assertThat(rows(TEXT, "", content, splitSize))
          .containsExactly("AB|12", "CD|3", "EF|56", "GH|78");
    }
  }

  @Test
  void lineThatIsTooLongIsARejectAndShiftsNothing() throws IOException {
    assertThat(rows(TEXT, "", "AB12\nCD345\nEF56\n", 1000))
        .satisfiesExactly(
            row -> assertThat(row).isEqualTo("AB|12"),
            row -> assertThat(row).startsWith("line 2: is a line that is longer"),
            row -> assertThat(row).isEqualTo("EF|56"));
  }

  @Test
  void roomThatTheSettingsMakeForTheLineBreakIsStillRight() throws IOException {
    assertThat(rows(TEXT, "recordLength = 5", "AB12\nCD34\n", 1000))
        .containsExactly("AB|12", "CD|34");
  }

  @Test
  void lineBreakInsideAFieldIsData() throws IOException {
    assertThat(rows("05 K PIC X(2). 05 V PIC X(5).", "", "ABx\ny  CDp\nq  ", 1000))
        .containsExactly("AB|x\ny", "CD|p\nq");
  }

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n"})
  void recordWithBinaryFieldsEndsAtItsLengthWhateverItsBytes(String end) throws IOException {
    assertThat(
            rows(
                "05 K PIC X(2). 05 V PIC 9(4) COMP.",
                "",
                "AB\0\n" + end + "CD\0\r" + end + "EF\0\1",
                5))
        .containsExactly("AB|10", "CD|13", "EF|1");
  }

  private List<String> rows(String fields, String settings, String content, int splitSize)
      throws IOException {
    String hocon = "codePage = US-ASCII, copybook = \"01 R. %s\"\n%s".formatted(fields, settings);
    return Records.read(
            new CobolReader(),
            hocon,
            Files.writeString(folder.resolve("a.dat"), content),
            splitSize)
        .rows();
  }
}
