package dev.millrace.integration;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.millrace.testing.InOutside;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Cobrix's files and answers. Where it gives an empty string, a null is as good. */
class OutsideCobolTest extends InOutside {
  @ParameterizedTest
  @CsvSource(
      delimiter = '@',
      value = {
        "test1 @ example.bin @ test1.txt @ 10 @ recordFormat = F",
        "test5 @ COMP.DETAILS.SEP30.DATA.dat @ test5c.txt @ 1000 @ recordFormat = V,"
            + " descriptorOrder = littleEndianLast, descriptorCountsItself = false,"
            + " redefines.SEGMENT-ID { C = STATIC-DETAILS, P = CONTACTS }",
        "test5 @ COMP.DETAILS.FEB02.DATA.RDW.BE.dat @ test5b.txt @ 1000 @ recordFormat = V,"
            + " descriptorCountsItself = false",
        "test6 @ INTEGR.TYPES.NOV28.DATA.dat @ test6.txt @ 100 @ floatFormat = ieee",
        "test21 @ data.dat @ test21.txt @ 5 @ codePage = US-ASCII, occursLayout = used"
      })
  void recordsGiveTheirAnswers(String set, String data, String answers, int count, String settings)
      throws IOException {
    Path folder = OUTSIDE.resolve("cobrix").resolve(set);
    String source =
        "format = cobol, tree = true, maxRejected = 0, copybook = \"%s/%s_copybook.cob\", %s"
            .formatted(folder, set, settings);

    List<String> rows =
        ingest("cobrix/" + set, Map.of(data, source)).get(data).toJSON().collectAsList();

    assertThat(rows).hasSize(count);
    List<String> expected = Files.readAllLines(folder.resolve(answers));
    for (int i = 0; i < expected.size(); i++) {
      JsonNode answer = JSON.readTree(expected.get(i));
      Map<String, String> wanted = leaves(answer.has("RECORD") ? answer.get("RECORD") : answer, "");
      wanted.keySet().removeIf(key -> key.matches("/(File_Id|Record_.*|Seg_Id.*)"));
      assertThat(leaves(JSON.readTree(rows.get(i)), "")).as("record %s", i + 1).isEqualTo(wanted);
    }
    assertThat(expected).isNotEmpty();
  }

  private static Map<String, String> leaves(JsonNode node, String path) {
    Map<String, String> leaves = new TreeMap<>();
    if (node.isObject()) {
      node.properties()
          .forEach(field -> leaves.putAll(leaves(field.getValue(), path + "/" + field.getKey())));
    } else if (node.isArray()) {
      leaves.put(path, node.size() + " elements");
      IntStream.range(0, node.size())
          .forEach(i -> leaves.putAll(leaves(node.get(i), path + "/" + i)));
    } else {
      // Its default code page has spaces for what cp037 has beyond ASCII.
      String text =
          node.isNumber()
              ? node.decimalValue().stripTrailingZeros().toPlainString()
              : node.asText().replaceAll("[^ -~]", " ").strip();
      if (!text.isEmpty()) {
        leaves.put(path, text);
      }
    }
    return leaves;
  }
}
