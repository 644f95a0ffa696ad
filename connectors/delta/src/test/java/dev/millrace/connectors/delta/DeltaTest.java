package dev.millrace.connectors.delta;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testing.InProject;
import dev.millrace.testing.Project;
import java.util.List;
import org.junit.jupiter.api.Test;

class DeltaTest extends InProject {
  private static final String COLUMNS = "schema = \"id int, day string, version int\"";

  @Test
  void eachModeChangesOnlyWhatItShould() {
    project.write("in/a.csv", "id,day,version\n1,d1,5\n2,d2,1");
    write(COLUMNS, "partitionBy = day").succeeded();
    project.write("in/b.csv", "version,day,id\n1,d2,3\n1,d3,4");
    assertThat(write(COLUMNS, "mode = replacePartitions").failedWith(2)).contains("latestOnly");
    write(COLUMNS, "mode = replacePartitions, latestOnly = true").succeeded();
    assertThat(sql("select * from @")).containsExactlyInAnyOrder("1|d1|5", "3|d2|1", "4|d3|1");

    project.write("in/c.csv", "id,day,version\n1,late,4\n3,old,2\n3,new,3\n5,d5,1");
    assertThat(write(COLUMNS, "mode = upsert, key = id").failedWith(1))
        .contains("none is the latest");
    write(COLUMNS, "mode = upsert, key = id, latestBy = version").succeeded();
    assertThat(sql("select * from @"))
        .containsExactlyInAnyOrder("1|d1|5", "3|new|3", "4|d3|1", "5|d5|1");

    project.write("in/d.csv", "id,day,version\n9,d9,1");
    write(COLUMNS, "mode = replace, latestOnly = true").succeeded();
    assertThat(sql("select * from @")).containsExactly("9|d9|1");
  }

  @Test
  void whatTheTableWouldRefuseIsFoundBeforeTheDecision() {
    sql("create table @ (id int not null, day string) using delta");
    sql("alter table @ add constraint positive check (id > 0)");
    project.write("in/a.csv", "id,day,version\n0,d,1");

    assertThat(write(COLUMNS, "").failedWith(1)).contains("\"version\" is new");
    assertThat(write("schema = \"id long\"", "").failedWith(1)).contains("\"id\" is int");
    assertThat(write("schema = \"day string\"", "").failedWith(1)).contains("id NOT NULL");
    assertThat(write(COLUMNS, "schemaChange = add").failedWith(1))
        .contains("constraint positive")
        .doesNotContain("is decided");
    assertThat(write("schema = \"id int\"", "mode = upsert, key = id").failedWith(1))
        .contains("constraint positive")
        .doesNotContain("is decided");
    assertThat(
            write(COLUMNS, "}\noutputs.p { from = s, format = csv, path = @/out/inside")
                .failedWith(2))
        .contains("overlap");
    project.write("in/a.csv", "id,day,version\n1,d,1");
    write(COLUMNS, "schemaChange = add").succeeded();

    assertThat(sql("select * from @")).containsExactly("1|d|1");
  }

  private Project.Outcome write(String source, String output) {
    return project
        .workflow(
            "sources.s { format = csv, path = @/in, %s }\noutputs.o { from = s, format = delta, path = @/out\n%s }"
                .formatted(source, output))
        .run();
  }

  private List<String> sql(String statement) {
    return Deltas.sql(project.folder.resolve("out"), statement);
  }
}
