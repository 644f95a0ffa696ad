package dev.millrace.readers.csv;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.readers.Records;
import dev.millrace.readers.chars.FileSplitCharacterReader;
import dev.millrace.spi.BadFileException;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CsvReaderTest {
  private static final String ORDERS =
      "schema = \"order_id int, name string, amount decimal(9,2)\"\n";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "order_id,name,amount\n1,Zoë,7.25\n2,Al,1200\n",
        "\uFEFF\"order_id\",name,amount\r\n1,Zoë,7.25\r\n2,Al,1200",
        "order_id,name,amount\r1,Zoë,7.25\r2,Al,1200\r",
        "order_id;name;amount\n1;Zoë;7,25\n2;Al;1.200,00\n",
        "sep=;\norder_id;name;amount\n1;Zoë;7,25\n2;Al;1200\n",
        "order_id\tname\tamount\n1\tZoë\t7.25\n2\tAl\t1,200.00\n",
        "order_id|name|amount\n1|Zoë|7.25\n2|Al|1200\n",
        "\"order_id\", \"name\", \"amount\"\n1, \"Zoë\", 7.25\n2, \"Al\", 1200\n",
        "Orders, March\n\"Draft\n,,\norder_id,name,amount\n1,Zoë,7.25\n2,Al,1200\n",
        "\n \norder_id,name,amount\n\n1,Zoë,7.25\n,,\n  \n2,Al,1200\n,,\n",
        " AMOUNT,Order ID,Name \n7.25,1,Zoë\n1200,2,Al\n",
        "order_id,name,amount,,\n1,Zoë,7.25,,\n2,Al,1200\n",
        "order_id,name,amount\n1,Zoë,7.25,\n2,Al,1200,\n",
        "order_id,name,amount\n 1 ,Zoë,\u00a07.25\n2,Al,\"1,200.00\"\n",
        "order_id, name, amount\n1, Zoë, 7.25\n2, \"Al\", 1200\n",
        "\"order_id\",\"name\",\"amount\"\n\"1\",\"Zoë\",\"7.25\"\n\"2\",\"Al\",\"1200\"\n"
      })
  void fileAsPeopleSaveItGivesTheRowsOfACleanOne(String text) throws IOException {
    assertThat(rows(ORDERS, text)).containsExactly("1|Zoë|7.25", "2|Al|1200.00");
  }

  @Test
  void doubledQuotesBackslashesAndLineBreaksAreValues() throws IOException {
    Records.Result result =
        read(
            "",
            "id,note,n\n"
                + "1,\"say \"\"hi\"\", then go\",5\n"
                + "2,\"C:\\dir\\\",6\n"
                + "3,\"1 High St\r\n"
                + "Leeds\",7\n"
                + "4,12\" pipe,8");

    assertThat(result.rows())
        .containsExactly(
            "1|say \"hi\", then go|5", "2|C:\\dir\\|6", "3|1 High St\r\nLeeds|7", "4|12\" pipe|8");
    assertThat(result.records()).extracting(Records.Read::line).containsExactly(2L, 3L, 4L, 6L);
    assertThat(result.records().get(2).raw()).isEqualTo("3,\"1 High St\r\nLeeds\",7");
  }

  @Test
  void unquotedEmptyIsNullAndQuotedEmptyIsTextAndSpacesStay() throws IOException {
    assertThat(rows("", "id,v\n1, a \n2,\"\"\n3,\n02134,NA"))
        .containsExactly("1| a ", "2|", "3|null", "02134|NA");
    assertThat(rows("", "a,b\n ,\n,\n ")).containsExactly(" |null");
    assertThat(rows("", "a\n \n\n")).containsExactly(" ");
  }

  @Test
  void rowWithAWrongValueOrNumberOfFieldsHasItsProblem() throws IOException {
    assertThat(rows("schema = \"id int, qty int\"", "id,qty\n1,5\n2,five\n3\n4,6,7\nx,y\n5,6,"))
        .satisfiesExactly(
            row -> assertThat(row).isEqualTo("1|5"),
            row -> assertThat(row).isEqualTo("line 3: qty: not an int"),
            row -> assertThat(row).startsWith("line 4: has 1 field, not 2"),
            row -> assertThat(row).startsWith("line 5: has more than 2 fields"),
            row -> assertThat(row).isEqualTo("line 6: id: not an int; qty: not an int"),
            row -> assertThat(row).startsWith("line 7: has more than 2 fields"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"2,\"open,6", "2,\"12\" pipe,6"})
  void strayQuoteCostsOneRow(String stray) throws IOException {
    Records.Result result =
        read("", "id,v,n\n1,a,5\n" + stray + "\n3,c,7\n4,\"d\",8\n5,\"never closed");

    assertThat(result.records())
        .extracting(record -> record.problems().isEmpty())
        .containsExactly(true, false, true, true, false);
    assertThat(result.records()).extracting(Records.Read::line).containsExactly(2L, 3L, 4L, 5L, 6L);
    assertThat(result.records().get(1).raw()).isEqualTo(stray);
  }

  @Test
  void numberWithTwoMeaningsNamesTheSettingThatDecides() throws IOException {
    String text = "id;amt\n1;1.250\n2;1,250\n3;7,25";
    String schema = "schema = \"id int, amt decimal(9,3)\"\n";

    assertThat(rows(schema, text).subList(0, 2))
        .allMatch(row -> row.endsWith("set decimalSeparator"));
    assertThat(rows(schema, text.replace(';', '\t')).get(0)).endsWith("set decimalSeparator");
    assertThat(rows(schema, "id\tamt\n1.000\t1\n2.000.000\t1").get(0))
        .endsWith("set decimalSeparator");
    for (String type : List.of("int", "decimal(9,2)")) {
      String coarse = "schema = \"id int, amt " + type + "\"";
      assertThat(rows(coarse, "id\tamt\n1\t12.000").get(0)).endsWith("set decimalSeparator");
      assertThat(rows(coarse, "id,amt\n1,12.000").get(0)).matches("1\\|12(\\.00)?");
    }
    assertThat(rows(schema, "id\tamt\n1\t1.250")).containsExactly("1|1.250");
    assertThat(rows(schema + "decimalSeparator = \",\"", text))
        .containsExactly("1|1250.000", "2|1.250", "3|7.250");
  }

  @Test
  void textThatLooksLikeANullNamesTheSetting() throws IOException {
    assertThat(rows("schema = \"id int\"", "id\nN/A\n\\N"))
        .hasSize(2)
        .allMatch(row -> row.endsWith("set nullValue"));
  }

  @Test
  void optionsDescribeOtherDialects() throws IOException {
    assertThat(
            rows(
                "delimiter = \"::\", quote = \"'\", nullValue = [NA, \"-\"]",
                "a::b\n'x::y'::NA\n-::'NA'"))
        .containsExactly("x::y|null", "null|NA");
    assertThat(rows("escape = \"\\\\\"", "a,b\n\"x \\\"y\\\"\",C:\\\\d\\e"))
        .containsExactly("x \"y\"|C:\\d\\e");
    assertThat(rows("quote = \"\"", "a,b\n\"x,y\"")).containsExactly("\"x|y\"");
    assertThat(
            rows(
                "skipLines = 1, comment = \"#\", trim = true",
                "title\n# \"note\na,b\n x , \" y \" \n#1,2"))
        .containsExactly("x| y ");
    assertThat(rows("header = true", "land,2024\nFR,5")).containsExactly("FR|5");
    assertThat(rows("header = false", "1;2\n3;4")).containsExactly("1|2", "3|4");
    assertThat(rows("minimumColumn = 2, extraFields = ignore", "a,b,c\n1,2\n1,2,3,4"))
        .containsExactly("1|2|null", "1|2|3");
  }

  @Test
  void columnThatTheSchemaLacksIsReported() throws IOException {
    Records.Result result =
        read("schema = \"`from` string, `to` string\"", "from,via,to\nOSL,CPH,FRA");

    assertThat(result.rows()).containsExactly("OSL|FRA");
    assertThat(result.unread()).containsExactly("via");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '@',
      value = {
        "schema = \"id int, qty int\" @ id,quantity/1,2 @ its header at line 1 lacks qty, and has"
            + " id, quantity",
        "schema = \"id int, qty int\" @ 1,2/3,4 @ header = false",
        "schema = \"id int\" @ id,ID/1,2 @ twice",
        "schema = \"id int, qty int\" @ 1,x/id,qty/2,6 @ line 1 stands above the header at line 2",
        "schema = \"a string, b string\" @ Sales, March/a,b/2,6 @ if it is a title, set skipLines",
        "trim = false @ a,b;c/1,2;3 @ Set delimiter",
        "trim = false @ name/Smith,John/Doe,Jane/Roe,Ann @ skipLines",
        "trim = false @ a,b/x,y,z/p,q,r/u,v,w @ skipLines",
        "trim = false @ a,b,a/1,2,3 @ twice",
        "trim = false @ Ann,10/Bob,20 @ Set header to true or false"
      })
  void fileThatIsAmbiguousOrDoesNotFitIsRefusedWithTheCause(
      String settings, String lines, String message) {
    assertThatThrownBy(() -> read(settings, lines.replace('/', '\n')))
        .isInstanceOf(BadFileException.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource({"ISO-8859-1, 3", "UTF-16, 1", "UTF-16LE, 3"})
  void otherCharsetIsReadIfSetAndRefusedByLineIfNot(String charset, int line) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("a.csv"), "\"id\",name\n0,Al\n1,Zoë", Charset.forName(charset));

    assertThat(Records.read(new CsvReader(), "charset = " + charset, file, 4).rows())
        .containsExactly("0|Al", "1|Zoë");
    assertThatThrownBy(() -> Records.read(new CsvReader(), "", file, 4))
        .hasMessageStartingWith("line " + line + " is not UTF-8. Set charset");
  }

  @Test
  void recordsAndHeadersPastTheLimitsAreRefused() {
    assertThatThrownBy(
            () ->
                read(
                    "",
                    "a,b\n1,2\n3,\""
                        + "x\n".repeat(FileSplitCharacterReader.MAX_RECORD / 2 + 50_000)))
        .hasMessageContaining("line 3 is longer than the limit");
    assertThatThrownBy(
            () ->
                read(
                    "",
                    IntStream.rangeClosed(0, FileSplitCharacterReader.MAX_COLUMNS)
                        .mapToObj(i -> "c" + i)
                        .collect(joining(","))))
        .hasMessageContaining("10,000 columns");
  }

  @Test
  void fileInWhichEveryLineOpensAQuoteIsRefused() {
    assertThatThrownBy(() -> read("", "id,name\n" + "1\",\"Ann\n".repeat(200_000)))
        .hasMessageContaining("do not pair up");
  }

  @Test
  void randomTablesReadBackTheSameAtAnySplitSize() throws IOException {
    Random random = new Random(6);
    int splits = 0;
    for (int round = 0; round < 300; round++) {
      String delimiter = List.of(",", ";", "\t", "|").get(random.nextInt(4));
      String end = List.of("\n", "\r\n", "\r").get(random.nextInt(3));
      List<List<String>> table =
          Stream.generate(() -> List.of("" + random.nextInt(), noise(random, 6), noise(random, 6)))
              .limit(random.nextInt(60))
              .toList();
      String text =
          Stream.concat(Stream.of(List.of("a", "b", "c")), table.stream())
              .map(
                  row ->
                      row.stream()
                          .map(
                              value ->
                                  value.matches("[\\wé-]+")
                                      ? value
                                      : '"' + value.replace("\"", "\"\"") + '"')
                          .collect(joining(delimiter)))
              .collect(joining(end));
      Path file = Files.writeString(folder.resolve("random.csv"), text);

      Records.Result split = Records.read(new CsvReader(), "", file, 1 + random.nextInt(200));

      assertThat(split.records())
          .extracting(Records.Read::values)
          .as("round %s", round)
          .isEqualTo(table);
      assertThat(split.records())
          .isEqualTo(Records.read(new CsvReader(), "", file, Long.MAX_VALUE / 2).records());
      splits += split.splits();
    }
    assertThat(splits).isGreaterThan(2000);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "trim = true",
        "comment = \"#\"",
        "escape = \"\\\\\"",
        "quote = \"\"",
        "delimiter = \",,\", header = false",
        "quote = é",
        "skipLines = 1, header = false"
      })
  void anyTextGivesTheSameRecordsAtAnySplitSize(String settings) throws IOException {
    Random random = new Random(7);
    String hocon = "delimiter = \",\", schema = \"a string, b string\"\n" + settings;
    for (int round = 0; round < 500; round++) {
      Path file = Files.writeString(folder.resolve("noise.csv"), "a,b\n" + noise(random, 80));

      assertThat(Records.read(new CsvReader(), hocon, file, 1 + random.nextInt(20)).records())
          .as("round %s", round)
          .isEqualTo(Records.read(new CsvReader(), hocon, file, Long.MAX_VALUE / 2).records());
    }
  }

  @Test
  void rawTextAndLinesAreRightFarIntoALargeFile() throws IOException {
    List<String> lines =
        IntStream.range(0, 50_000)
            .mapToObj(i -> i % 997 == 0 ? i + ",\"bad\"x" : i + ",\"v" + i + "\"")
            .toList();

    Records.Result result = read("", "a,b\r\n" + String.join("\r\n", lines));

    assertThat(result.records()).extracting(Records.Read::raw).isEqualTo(lines);
    assertThat(result.records().get(49_999).line()).isEqualTo(50_001);
  }

  private static String noise(Random random, int longest) {
    String alphabet = "aaab,,;|\t\"\"\n\n\r #\\é";
    return random
        .ints(random.nextInt(longest), 0, alphabet.length())
        .mapToObj(i -> alphabet.substring(i, i + 1))
        .collect(joining());
  }

  private List<String> rows(String settings, String text) throws IOException {
    return read(settings, text).rows();
  }

  private Records.Result read(String settings, String text) throws IOException {
    return Records.read(
        new CsvReader(), settings, Files.writeString(folder.resolve("a.csv"), text), 1 << 26);
  }
}
