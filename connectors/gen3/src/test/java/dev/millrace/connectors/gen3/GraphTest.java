package dev.millrace.connectors.gen3;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.millrace.testing.InOutside;
import dev.millrace.testing.Project;
import dev.millrace.testing.WithGraph;
import dev.millrace.testing.World;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Iterator;
import java.util.List;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GraphTest extends WithGraph {
  @Test
  void exampleGivesItsDocumentsKeepsAMisfitAsARejectAndRunsAgainOnlyAfterAChange()
      throws IOException {
    String summary = project.run().succeeded().out();

    assertThat(summary).contains("17 read   16 accepted   1 rejected", "planted: not a long");
    assertThat(project.lines("out/rejected")).singleElement().asString().contains("t4", "long ago");
    String path = "'auth_resource_path':'/programs/fruit/projects/apple-2024'";
    assertThat(documents("trees"))
        .containsExactlyInAnyOrder(
            json(
                "{'_tree_id':'t1','variety':'Boskoop','since':1998,'farming':'organic','orchard':['Hillside','Mühle"
                    + " \\'B\\''],'code':['apple-2024'],'ph':6.4,'last_kilos':61.0,"
                    + "'harvest_count':2,'total_kilos':101.5,'best_kilos':61.0,'first_year':2022,'grades':['A','B'],'all_grades':['A','A','B'],'report_count':0,"
                    + "'harvests':[{'year':2022,'_harvest_id':'h1'},{'year':2023,'_harvest_id':'h2','photos':[{'file_name':'crate.jpg','_photo_id':'p2'}]}],'file_bytes':6656,"
                    + path
                    + "}"),
            json(
                "{'_tree_id':'t2','variety':'Elstar','since':2015,'farming':'false','orchard':['Hillside'],'code':['apple-2024'],'harvest_count':2,'total_kilos':12.0,'best_kilos':12.0,"
                    + "'first_year':2021,'grades':['C'],'all_grades':['C'],'report_count':1,'harvests':[{'year':2023,'_harvest_id':'h3'}],'file_bytes':900,"
                    + path
                    + "}"),
            json(
                "{'_tree_id':'t3','variety':'Topaz','since':2021,'harvest_count':0,'report_count':0,"
                    + path
                    + "}"));
    assertThat(documents("files"))
        .hasSize(4)
        .contains(
            json(
                "{'_file_id':'p3','project_id':'fruit-apple-2024','file_name':'crate-detail.jpg','file_size':512,'source_node':'photo','_tree_id':['t1'],'year':[2023],"
                    + "'program_name':['fruit'],'project_code':['apple-2024'],"
                    + path
                    + "}"))
        .anyMatch(
            file -> file.path("_file_id").asText().equals("p1") && file.get("year").isEmpty());
    assertThat(project.run().succeeded().out()).contains("nothing new");
    mapping("");
    assertThat(project.run().succeeded().out()).contains("run 2");
    assertThat(project.run("--force").succeeded().out()).contains("run 3");
    project.write(
        "dump/node_tree/part-m-00001",
        "\"\",\"{}\",\"{}\",\"{}\",\"t5\"\n\"\",\"{}\",\"{}\",\"{cut");
    assertThat(project.run().succeeded().out()).contains("4 rows", "no JSON object");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "{op: and, logics: [{prop: since, op: '>', value: 2000}, {op: or, logics: [{prop: variety,"
            + " op: '=', value: Elstar}, {prop: since, op: '<', value: 2000}]}]} | t2",
        "{prop: variety, op: in, value: [Topaz, \"it's\", Elstar]} | t2 t3",
        "{prop: harvests.year, op: contains, value: 2022} | t1",
        "{prop: region, op: is null} | t3"
      })
  void filterKeepsItsGroupsAndItsValuesStayValues(String filter, String kept) throws IOException {
    mapping(
        """
            parent_props: [{path: "orchards[region]", relation: 1-1}]
            nested_props: [{path: harvests, props: [{name: year}]}]
            filter: %s
        """
            .formatted(filter));

    project.run().succeeded();

    assertThat(documents("trees"))
        .extracting(it -> it.get("_tree_id").asText())
        .containsExactlyInAnyOrder(kept.split(" "));
    assertThat(documents("trees")).noneMatch(it -> it.path("region").isArray());
  }

  @Test
  void mistakesOfAMappingComeTogetherWithTheirLinesAndTheNearestNames() throws IOException {
    mapping(
        """
            aggregated_props: [{name: n, path: harvest, fn: count}, {name: m, path: harvests, src: kilo, fn: mean}]
            flatten_props: [{path: harvests, props: [{name: variety, src: year}]}]
            special_props: []
            parent_prop: []
          - {name: b, doc_type: b, type: aggregator, root: trea}
        """);

    assertThat(project.run().failedWith(2))
        .contains(
            "etlMapping.yaml:7: path: tree has no link down named \"harvest\". Did you mean"
                + " \"harvests\"?",
            "harvest has no property \"kilo\". Did you mean \"kilos\"?",
            "no function \"mean\"",
            "etlMapping.yaml:8: flatten_props: a tree may have several harvest nodes",
            "two fields named \"variety\"",
            "etlMapping.yaml:9: special_props: it is not supported",
            "Did you mean \"parent_props\"?",
            "etlMapping.yaml:11: root: the dictionary has no node \"trea\". Did you mean"
                + " \"tree\"?");
  }

  @Test
  void documentsAreShownWithoutARun() throws IOException {
    mapping("");
    Project.spark();

    assertThat(project.command("show", "orchard_tree").succeeded().out())
        .contains("Boskoop", "3 rows of orchard_tree");
  }

  @Test
  void dumpThatLacksATableIsRefused() throws IOException {
    PathUtils.deleteDirectory(project.folder.resolve("dump/edge_photoshowstree"));

    assertThat(project.run().failedWith(1)).contains("no table edge_photoshowstree");
  }

  @Test
  void mappingThatCannotBeReadIsTheOnlyProblemNamed() {
    project.write("etlMapping.yaml", "mappings: [");

    assertThat(project.run().failedWith(2))
        .contains("etlMapping.yaml:1")
        .doesNotContain("orchard_tree");
  }

  /** Replaces the mappings with one of trees, whose further keys start on line 7. */
  private void mapping(String more) throws IOException {
    project
        .write(
            "etlMapping.yaml",
            "mappings:\n"
                + "  - name: a\n"
                + "    doc_type: tree\n"
                + "    type: aggregator\n"
                + "    root: tree\n"
                + "    props: [{name: variety}, {name: since, src: planted}]\n"
                + more)
        .write(
            "w.conf",
            Files.readString(project.folder.resolve("w.conf")).replaceAll("files \\{.*", ""));
  }

  private List<JsonNode> documents(String output) {
    return project.lines("out/" + output).stream()
        .map(line -> withoutNulls(World.io(() -> InOutside.JSON.readTree(line))))
        .toList();
  }

  private static JsonNode json(String text) throws IOException {
    return InOutside.JSON.readTree(text.replace('\'', '"'));
  }

  private static JsonNode withoutNulls(JsonNode node) {
    for (Iterator<JsonNode> children = node.elements(); children.hasNext(); ) {
      if (withoutNulls(children.next()).isNull()) {
        children.remove();
      }
    }
    return node;
  }
}
