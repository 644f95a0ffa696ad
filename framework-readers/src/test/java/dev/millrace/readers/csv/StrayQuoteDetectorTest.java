package dev.millrace.readers.csv;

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

class StrayQuoteDetectorTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {",", "\t", ";", "|"})
  void rowsBetweenTwoStrayQuotesStayRowsAtAnySplitSize(String delimiter) throws IOException {
    String text =
        "id,title,year/1,\"Untitled,1999/2,Harbour,2001/3,Single 12\",2003/4,\"Two/lines\",2004"
            .replace(",", delimiter);

    for (int splitSize = 1; splitSize <= text.length(); splitSize++) {
      List<String> rows = rows("", text, splitSize);

      assertThat(rows.get(0)).startsWith("line 2: has a stray quote");
      assertThat(rows.subList(1, rows.size()))
          .containsExactly("2|Harbour|2001", "3|Single 12\"|2003", "4|Two\nlines|2004");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a,b,c/x,\"Untitled,y/p,12\",q",
        "id,b,c/1,\"Untitled,y/2,p,12\"",
        "id,b/\"1,x/2,y\""
      })
  void quotesInAdjacentRowsOrOtherColumnsCostOnlyTheFirstRow(String text) throws IOException {
    assertThat(rows("", text, 1000))
        .satisfiesExactly(
            row -> assertThat(row).contains("stray quote"), row -> assertThat(row).contains("|"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "name,address,kind/Ann,\"1 High St, Flat 2/Leeds, UK\",home",
        "id,address/1,\"1 High St/Leeds,UK\"",
        "id,json/1,\"{/\"\"a\"\":1,/\"\"b\"\":2,/\"\"c\"\":3}\"",
        "id,poem/1,\"Red,/blue,/sweet,/you\""
      })
  void valueWithLineBreaksAndDelimitersStaysOneValue(String text) throws IOException {
    assertThat(rows("", text, 1000)).singleElement().asString().contains("\n");
  }

  @Test
  void multiLineDecidesEitherWay() throws IOException {
    assertThat(rows("multiLine = true", "id,v/1,\"x/2,y\"", 1000)).containsExactly("1|x\n2,y");
    assertThat(rows("multiLine = false", "id,v/1,\"x/y\"/2,z", 1000)).hasSize(3).endsWith("2|z");
  }

  private List<String> rows(String settings, String lines, int splitSize) throws IOException {
    return Records.read(
            new CsvReader(),
            settings,
            Files.writeString(folder.resolve("a.csv"), lines.replace('/', '\n')),
            splitSize)
        .rows();
  }
}
