package dev.millrace.connectors.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testing.Project;
import dev.millrace.testing.WithKafka;
import org.junit.jupiter.api.Test;

class KafkaBackfillTest extends WithKafka {
  private static final String SOURCE = "schema = \"id int, day date\"";

  @Test
  void recordsAreShownReplayedAndDoneAgainByTheirOffsets() throws Exception {
    KAFKA.createTopic(in, 2);
    KAFKA.send(in, 1, "{\"id\":1}", "{\"id\":2,\"day\":\"03/04/2024\"}", "{\"id\":");
    Project.spark();
    assertThat(fromTopic(SOURCE, "").command("plan").succeeded().out())
        .contains("next run: 3 offsets");
    assertThat(project.command("show", "s").succeeded().out()).contains("3 read   2 rejected");
    project.run().succeeded();

    fromTopic(SOURCE + ", dateFormat = \"dd/MM/yyyy\"", "")
        .command("rejects replay", "--yes")
        .succeeded();
    assertThat(project.rows()).containsExactlyInAnyOrder("1|null", "2|2024-04-03");
    assertThat(rejected()).containsExactly("1@2 is not valid JSON");

    fromTopic(SOURCE + ", dateFormat = \"MM/dd/yyyy\"", "").run("--redo").succeeded();
    assertThat(project.rows()).containsExactlyInAnyOrder("1|null", "2|2024-03-04");
    assertThat(project.run().succeeded().out()).contains("nothing new");
  }

  @Test
  void topicIsCheckedByItsColumnsAndIsNeitherTouchedByAPlanNorBackfilled() throws Exception {
    KAFKA.createTopic(out, 1);
    Project.spark();
    toTopic("id int", "checks = [unique(id)]").write("in/a.csv", "id\n1\n1");
    assertThat(project.command("plan").succeeded().out())
        .contains("read_committed", "no backfill can replace its rows");
    assertThat(project.run().failedWith(1)).contains("unique(id) found a repeat");

    project.write("in/a.csv", "id\n1").run().succeeded();
    assertThat(project.run("--redo").failedWith(1)).contains("Output \"o\" goes to topic " + out);
    assertThat(values(out)).hasSize(1);
  }
}
