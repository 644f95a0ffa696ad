package dev.millrace.readers.csv;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.readers.Records;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TitleLineDetectorTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Report/id,name,city/1,Ann,Oslo/2,Bob,Rome",
        "Sales, March/id,name,city/1,Ann,Oslo/2,Bob,Rome",
        "Sales, March/id;name;city/1;Ann;Oslo/2;Bob;Rome",
        "Sales, March, draft/id,name,city/1,Ann,Oslo/2,Bob,Rome",
        "Report,,/,,/id,name,city/1,Ann,Oslo/2,Bob,Rome",
        ",Report,/id,name,city/1,Ann,Oslo/2,Bob,Rome",
        "Report/Author,Ann/Printed,2024-01-31//id,name,city/1,Ann,Oslo/2,Bob,Rome",
        "\"Draft/id\tname\tcity/1\tAnn\tOslo/2\tBob\tRome"
      })
  void titlesArePassedOverWithoutASchema(String lines) throws IOException {
    Records.Result result = read("", lines);

    assertThat(result.schema().fieldNames()).containsExactly("id", "name", "city");
    assertThat(result.rows()).containsExactly("1|Ann|Oslo", "2|Bob|Rome");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Staff//name,city/Ann,Oslo", "Staff,/name,city/Ann,Oslo"})
  void titleAboveTextAloneIsKnownByABlankLineOrItsPadding(String lines) throws IOException {
    assertThat(read("", lines).rows()).containsExactly("Ann|Oslo");
  }

  @Test
  void headerOfYearsIsFoundOnceTheConfigSaysThatThereIsAHeader() throws IOException {
    assertThat(read("header = true", "Output/land,2023,2024/FR,5,6/DE,7,8").rows())
        .containsExactly("FR|5|6", "DE|7|8");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '@',
      value = {
        "mass,length/kg,m/1,2/3,4 @ mass @ 3",
        ",,total/a,b,c/d,e,f @ _c0 @ 2",
        "amount/1/2/n,a/3/4 @ amount @ 5",
        "id,name/1,a/x,y,z/2,b/3,c @ id @ 4",
        "name;tags/a;x,y,z/b;p,q,r/c;u,v,w @ name @ 3"
      })
  void realHeaderIsNotTakenForATitle(String lines, String first, int rows) throws IOException {
    Records.Result result = read("", lines);

    assertThat(result.schema().fieldNames()[0]).isEqualTo(first);
    assertThat(result.records()).hasSize(rows);
  }

  private Records.Result read(String settings, String lines) throws IOException {
    return Records.read(
        new CsvReader(),
        settings,
        Files.writeString(folder.resolve("a.csv"), lines.replace('/', '\n')),
        1 << 26);
  }
}
