package dev.millrace.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.millrace.testing.ChildProcess;
import dev.millrace.testing.InProject;
import dev.millrace.testing.Project;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

/** Records that a real COBOL compiler's program has written. */
class GnuCobolIT extends InProject {
  private static final String COPYBOOK =
      """
             01 SALE.
                05 SALE-ID      PIC 9(6).
                05 SALE-NAME    PIC X(8).
                05 SALE-ZONED   PIC S9(5)V99.
                05 SALE-LEAD    PIC S9(3) SIGN LEADING SEPARATE.
                05 SALE-PACKED  PIC S9(9)V99 COMP-3.
                05 SALE-TINY    PIC S99 COMP.
                05 SALE-BINARY  PIC S9(12)V9 COMP.
                05 SALE-NATIVE  PIC S9(9) COMP-5.
                05 SALE-SHORT   COMP-1.
                05 SALE-LONG    COMP-2.
                05 SALE-EDITED  PIC $$,$$9.99-.
                05 SALE-COUNT   PIC 9.
                05 SALE-ITEM    PIC S9(3) COMP-3 OCCURS 0 TO 3
                                DEPENDING ON SALE-COUNT.
      """;
  private static final String PROGRAM =
      """
             IDENTIFICATION DIVISION.
             PROGRAM-ID. SALES.
             ENVIRONMENT DIVISION.
             INPUT-OUTPUT SECTION.
             FILE-CONTROL.
                 SELECT SALES ASSIGN TO "in/sales.dat".
             DATA DIVISION.
             FILE SECTION.
             FD SALES.
             COPY "sale.cpy".
             WORKING-STORAGE SECTION.
             01 N PIC S999.
             PROCEDURE DIVISION.
                 OPEN OUTPUT SALES
                 PERFORM VARYING N FROM -50 BY 1 UNTIL N > 49
                   COMPUTE SALE-ID = N + 50
                   MOVE "Ada" TO SALE-NAME
                   COMPUTE SALE-ZONED SALE-PACKED SALE-EDITED = N * 101.01
                   COMPUTE SALE-LEAD SALE-TINY = N
                   COMPUTE SALE-BINARY = N * 1000000000.5
                   COMPUTE SALE-NATIVE = N * 70000
                   COMPUTE SALE-SHORT SALE-LONG = N / 4
                   COMPUTE SALE-COUNT = FUNCTION MOD(N + 50, 4)
                   MOVE N TO SALE-ITEM(1) SALE-ITEM(2) SALE-ITEM(3)
                   WRITE SALE
                 END-PERFORM
                 CLOSE SALES
                 STOP RUN.
      """;

  @Test
  void everyUsageIsReadAsTheProgramComputedIt() {
    assumeTrue(
        System.getenv("CI") != null || Files.exists(Path.of("/usr/bin/cobc")),
        "GnuCOBOL is not installed");
    project.write("sale.cpy", COPYBOOK).write("sales.cob", PROGRAM).write("in/.keep", "");
    try (ChildProcess cobol =
        new ChildProcess(project, Map.of(), List.of("cobc", "-xj", "sales.cob"))) {
      cobol.exitsWith(0);
    }

    project
        .pipe(
            "format = cobol, copybook = @/sale.cpy, prefix = SALE, binaryFormat = gnuCobol,"
                + " recordFormat = V, descriptorCountsItself = false",
            "")
        .run()
        .succeeded();

    Dataset<Row> computed =
        Project.spark()
            .sql(
                "select id + 50, 'Ada', id * 101.01, id, id * 101.01, id, id * 1000000000.5, id *"
                    + " 70000, id / 4, id / 4, id * 101.01, (id + 50) % 4, array_repeat(id, int((id"
                    + " + 50) % 4)) from range(-50, 50)")
            .toDF(project.parquet("out").columns());
    assertThat(project.rows()).hasSize(100).isEqualTo(Project.text(computed));
  }
}
