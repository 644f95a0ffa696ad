package dev.millrace.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testing.InProject;
import dev.millrace.testing.Project;
import dev.millrace.testing.World;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SourcesTest extends InProject {
  @ParameterizedTest
  @ValueSource(strings = {"csv", "parquet", "orc", "avro"})
  void anyNameThatIsNotHiddenIsReadOnce(String format) {
    List<String> names = List.of("_a", "b[1]", "b1", "c,d e", "10:30", "50%20é#?", "{x}*");
    for (String name : names) {
      if (format.equals("csv")) {
        project.write("in/" + name + ".csv", "id\n" + names.indexOf(name));
      } else {
        project.write("in/" + name + "." + format, format, "select " + names.indexOf(name) + " id");
      }
    }
    project.pipe("addColumns = [_file], format = " + format, "").run().succeeded();

    assertThat(project.rows())
        .containsExactlyInAnyOrderElementsOf(
            names.stream().map(name -> names.indexOf(name) + "|" + name + "." + format).toList());
    assertThat(project.run().succeeded().out()).contains("nothing new");
  }

  @Test
  void eachFileIsBoundByItsOwnHeader() {
    project
        .write("in/a.csv", "from,to\nLHR,JFK")
        .write("in/b.csv", "To;From\nCDG;AMS")
        .write("in/c.csv", "from,via,to\nOSL,CPH,FRA");
    project.pipe("format = csv", "").run().succeeded();

    assertThat(Project.text(project.parquet("out").select("from", "to", "via")))
        .containsExactlyInAnyOrder("LHR|JFK|null", "AMS|CDG|null", "OSL|FRA|CPH");
  }

  @Test
  void foldersAreColumnsThatAreTextUnlessDeclared() {
    project
        .write("in/branch=007/day=2024-01-31/a.csv", "zip,other\n\n02134,x")
        .write("in/branch=a%2Fb/day=soon/a.csv", "zip\n1");
    project.write("in/branch=__HIVE_DEFAULT_PARTITION__/b.csv", "zip,day\n2,2024-02-01");
    project.pipe("format = csv, schema = \"zip string, day date\", addColumns = [_line]", "");

    assertThat(project.run().succeeded().out())
        .contains("column \"other\" of branch=007/day=2024-01-31/a.csv is not in the schema");
    assertThat(project.rows())
        .containsExactlyInAnyOrder("02134|2024-01-31|007|3", "2|2024-02-01|null|2");
    assertThat(project.rejects())
        .singleElement()
        .extracting(reject -> reject.path("values").toString())
        .isEqualTo("{\"zip\":\"1\",\"day\":\"soon\",\"branch\":\"a/b\",\"_line\":\"2\"}");
  }

  @ParameterizedTest
  @CsvSource({"parquet, 1, 2", "parquet, 2, 1", "orc, 1, 2", "avro, 1, 2"})
  void columnThatOnlySomeFilesHaveIsKept(String format, String without, String with) {
    project
        .write("in/" + without, format, "select 1 id")
        .write("in/" + with, format, "select 2L id, 'x' email");

    project.pipe("format = " + format, "").run().succeeded();

    assertThat(Project.text(project.parquet("out").select("id", "email")))
        .containsExactlyInAnyOrder("1|null", "2|x");
  }

  @Test
  void storedColumnIsNotReadAsTwoDeclaredOnes() {
    project
        .write("in/a", "parquet", "select 5L id")
        .pipe("format = parquet, schema = \"id long, _id string\"", "")
        .run()
        .succeeded();

    assertThat(project.rows()).containsExactly("5|null");
  }

  @Test
  void decimalsThatNoOneTypeHoldsAreNotRounded() {
    project
        .write("in/a", "parquet", "select cast(1 as decimal(5,2)) n")
        .write("in/b", "parquet", "select cast(1 as decimal(38,2)) n");
    project.write("in/c", "parquet", "select cast(0.123456 as decimal(20,18)) n");

    assertThat(project.pipe("format = parquet", "").run().failedWith(1))
        .contains("Declare the type");
  }

  @Test
  void folderValueMayBeWrittenInTheSourcesDateFormat() {
    project.write("in/day=03-04-2024/a.csv", "id\n1").write("in/day=2024-05-06/a.csv", "id\n2");

    project
        .pipe("format = csv, schema = \"id int, day date\", dateFormat = dd-MM-yyyy", "")
        .run()
        .succeeded();

    assertThat(project.rows()).containsExactlyInAnyOrder("1|2024-04-03", "2|2024-05-06");
  }

  @Test
  void filesThatDisagreeOnATypeNeedASchemaAndThenNoValueIsRounded() {
    project
        .write("in/a", "parquet", "select * from values (1.0d), (1.5d), (3e10d) t(n)")
        .write("in/b", "parquet", "select * from values (' 2 '), ('two') t(n)");
    assertThat(project.pipe("format = parquet", "").run().failedWith(1))
        .contains("its column \"n\" is", "Declare the type");

    project.pipe("format = parquet, schema = \"n int\"", "").run().succeeded();

    assertThat(project.rows()).containsExactlyInAnyOrder("1", "2");
    assertThat(project.reasons())
        .containsExactlyInAnyOrder("a:2 n type", "a:3 n type", "b:2 n type");
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "orc", "avro"})
  void fileThatIsCutShortFailsTheRunByName(String format) throws IOException {
    project
        .write("in/good", format, "select 1L id")
        .write("in/cut", format, "select id from range(1000)");
    byte[] whole = Files.readAllBytes(project.folder.resolve("in/cut"));
    project.write("in/cut", Arrays.copyOf(whole, whole.length - 40));

    assertThat(project.pipe("format = " + format, "").run().failedWith(1))
        .contains("Cannot read " + project.folder + "/in/cut in source \"s\"")
        .doesNotContain("millrace:");
    assertThat(project.files("out")).isEmpty();
  }

  @Test
  void damageThatOnlyTheScanFindsIsBlamedOnItsFile() throws IOException {
    project.write("in/damaged", "parquet", "select id from range(1000)");
    byte[] bytes = Files.readAllBytes(project.folder.resolve("in/damaged"));
    Arrays.fill(bytes, 4, 60, (byte) 0xFF);

    assertThat(project.write("in/damaged", bytes).pipe("format = parquet", "").run().failedWith(1))
        .contains("/in/damaged in source \"s\"");
  }

  @Test
  void unreadableFileFailsTheRunOrIsHeldUntilItIsMended() {
    project.write("in/good.csv", "id\n1").write("in/header.csv", "nope\n2");
    project.write(
        "in/latin.csv",
        ("id\n" + "3\n".repeat(600_000) + "Zoë").getBytes(StandardCharsets.ISO_8859_1));
    assertThat(project.pipe("format = csv, schema = \"id string\"", "").run().failedWith(1))
        .contains("header.csv in source \"s\": no line");
    assertThat(project.files("out")).isEmpty();

    project.pipe("format = csv, schema = \"id string\", onBadFile = hold", "");
    assertThat(project.run().succeeded().out())
        .contains(
            "run 1", "header.csv: no line", "latin.csv: line 600002 is not UTF-8. Set charset");
    assertThat(project.run().succeeded().out()).contains("nothing new", "header.csv", "latin.csv");
    project.write("in/header.csv", "id\n2").write("in/latin.csv", "id\nZoë").run().succeeded();

    assertThat(project.rows()).containsExactlyInAnyOrder("1", "2", "Zoë");
  }

  @Test
  void missingFolderIsAFailureNotNothingNew() {
    assertThat(project.pipe("format = csv", "").run().failedWith(1))
        .contains("/in, which does not exist");
  }

  @Test
  void manySmallFilesBecomeFewTasksAndFewFiles() {
    IntStream.range(0, 300).forEach(i -> project.write("in/" + i + ".csv", "id;n\n" + i + ";1"));

    project.pipe("format = csv, options.sep = \";\"", "").run().succeeded();

    assertThat(project.rows()).hasSize(300).doesNotHaveDuplicates();
    assertThat(project.files("out")).hasSizeLessThanOrEqualTo(2);
  }

  @Test
  void fileWithNoColumnsDoesNotStopTheWorkflow() {
    project
        .pipe("format = json, rules.id = [notNull]", "")
        .write("in/a.json", "[]")
        .write("in/b.json", "id,name");
    assertThat(project.run().succeeded().out()).contains("is not valid JSON");
    project.write("in/c.json", "[{\"id\":1}]").run().succeeded();

    project.write("in/d.json", "[]").run().succeeded();

    assertThat(project.rows()).containsExactly("1");
  }

  @Test
  void patternThatHasNeverMatchedIsPointedOut() {
    project.pipe("format = csv, path = ${configDir}\"/in/*.cvs\"", "").write("in/a.csv", "id\n1");

    assertThat(project.run().succeeded().out()).contains("no file has yet matched", "*.cvs");
  }

  @Test
  void jsonKeepsItsNestingAndAColumnOfNullsTakesTheOutputsType() {
    project
        .pipe("format = json, rules.n = [minValue(0)]", "")
        .write("in/a.json", "{\"id\":1,\"user\":{\"tags\":[\"a\"]},\"n\":5}")
        .run()
        .succeeded();
    project.write("in/b.json", "[{\"id\":2,\"n\":null}]").run().succeeded();

    assertThat(Project.text(project.parquet("out").selectExpr("id", "user.tags[0] t", "n + 1 n")))
        .containsExactlyInAnyOrder("1|a|6", "2|null|null");
  }

  @Test
  void parquetWithByteStreamSplitIsReadBesideOtherParquet() {
    Project.spark()
        .sql("select 1.5d as x")
        .write()
        .option("parquet.enable.dictionary", false)
        .option("parquet.enable.bytestreamsplit", true)
        .parquet(project.folder.resolve("split").toString());
    project
        .write("in/a.parquet", World.io(() -> Files.readAllBytes(project.files("split").get(0))))
        .write("in/b.parquet", "parquet", "select 2.5d as x");

    project.pipe("format = parquet", "").run().succeeded();

    assertThat(project.rows()).containsExactlyInAnyOrder("1.5", "2.5");
  }
}
