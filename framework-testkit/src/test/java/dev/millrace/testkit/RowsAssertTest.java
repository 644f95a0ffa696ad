package dev.millrace.testkit;

import static dev.millrace.testkit.RowsAssert.assertRows;
import static dev.millrace.testkit.TestData.table;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

class RowsAssertTest {
  @Test
  void failureShowsEachWrongRowBesideTheOneThatWasExpected() {
    Dataset<Row> actual = table("name | id int\nAda | 1\n\"Bo \" | 2\nCy | 10\nCy | 10");

    assertThatThrownBy(
            () -> assertRows(actual).are("id | name\n10 | Cy\n2 | Bo\n1 | Ada\n3 | null"))
        .isInstanceOf(AssertionError.class)
        .hasMessage(
            """
            The rows differ: 2 rows missing (-), 2 unexpected (+), 2 as expected
              id | name
            - 2  | Bo
            + 2  | "Bo "
            - 3  | null
            + 10 | Cy\
            """);
  }

  @Test
  void orderCountsOnlyWhenAskedFor() {
    Dataset<Row> actual = table("id int\n2\n1");

    assertRows(actual).are("id\n1\n2");
    assertRows(actual).inOrder().are("id\n2\n1");
    assertThatThrownBy(() -> assertRows(actual).inOrder().are("id\n1\n2"))
        .hasMessageContaining("another order, first at row 1");
  }

  @Test
  void toleranceFindsThePairingThatATakeTheFirstWouldMiss() {
    Dataset<Row> actual = table("x double\n1.1\n0.9");

    assertRows(actual).within(0.1).are("x\n1.0\n1.2");
    assertThatThrownBy(() -> assertRows(actual).within(0.09).are("x\n1.0\n1.2"))
        .hasMessageContaining("2 rows missing");
  }

  @Test
  void toleranceAppliesToNestedFractionsAndNeverToWholeNumbers() {
    Dataset<Row> actual =
        SparkExtension.session()
            .sql("select 1 id, map('b', 2.0001d, 'a', 1d) m, double('NaN') n, X'01' raw");

    assertRows(actual).within(0.001).are("id | m | n | raw\n1 | {\"a\":1,\"b\":2} | NaN | AQ==");
    assertThatThrownBy(
            () -> assertRows(actual).are("id | m | n | raw\n1 | {\"a\":1,\"b\":2} | NaN | AQ=="))
        .hasMessageContaining("2.0001");
    assertThatThrownBy(() -> assertRows(actual.select("id")).within(5).are("id\n2"))
        .hasMessageContaining("+ 1");
  }

  @Test
  void columnsThatDifferAreNamedWithTheirTypes() {
    Dataset<Row> actual = table("id int | name\n1 | a");

    assertThatThrownBy(() -> assertRows(actual).are(table("id long | name\n1 | a")))
        .hasMessageEndingWith("\n- id bigint\n+ id int");
    assertThatThrownBy(() -> assertRows(actual).are("id\n1"))
        .hasMessageEndingWith("\n+ name string");
    assertThatThrownBy(() -> assertRows(actual).haveSchema("name string, id int"))
        .hasMessageContaining("the columns are id int, name string");
  }

  @Test
  void columnsOfOneNameAreComparedInTheirOrder() {
    Dataset<Row> joined = table("id\na").crossJoin(table("id\nb"));

    assertRows(joined).are("id | id\na | b");
    assertThatThrownBy(() -> assertRows(joined).are("id | id\nb | a"))
        .hasMessageContaining("+ a  | b");
  }

  @Test
  void longDifferenceIsCutShort() {
    assertThatThrownBy(() -> assertRows(SparkExtension.session().range(5000).toDF()).areNone())
        .hasMessageContaining("5000 unexpected")
        .hasMessageEndingWith("+ 19\n  and 4,980 more rows");
  }
}
