package dev.millrace.readers.chars;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.readers.Records;
import dev.millrace.readers.csv.CsvReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FileSplitterTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '@',
      quoteCharacter = '`',
      value = {
        "trim = false @ a,b @ 1,\"x/2,y/\"\"z\"",
        "trim = false @ a,b @ 1,\"open/2,\"closed\"",
        "trim = true @ a,b @ 1, \"x/y\" ",
        "escape = \"^\" @ a,b @ 1,\"x^\"/^^\"",
        "delimiter = \"::\" @ a::b @ 1::\"x/::y\"",
        "delimiter = § @ a§b @ 1§\"x/y\"",
        "comment = \"#\" @ a,b @ # it's \"odd//1,\"/\""
      })
  void everyDialectIsDividedEvenlyAndGivesTheRecordsOfOnePass(
      String settings, String header, String rows) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("a.csv"), (header + ("/" + rows).repeat(2000)).replace("/", "\r\n"));

    Records.Result split = Records.read(new CsvReader(), settings, file, Files.size(file) / 16 + 1);

    assertThat(split.splits()).isEqualTo(16);
    assertThat(split.records())
        .hasSizeGreaterThanOrEqualTo(2000)
        .isEqualTo(Records.read(new CsvReader(), settings, file, Long.MAX_VALUE / 2).records());
  }

  @Test
  void faultThatDividingMeetsIsReportedWithItsTrueLine() throws IOException {
    String rows = "1::\"x\"\n".repeat(50_000);
    Path file =
        Files.writeString(
            folder.resolve("a.csv"),
            "a::b\n" + rows.repeat(4) + "2::é\n" + rows,
            StandardCharsets.ISO_8859_1);

    assertThatThrownBy(() -> Records.read(new CsvReader(), "delimiter = \"::\"", file, 100_000))
        .hasMessageStartingWith("line 200002 is not UTF-8");
  }
}
