package dev.millrace.connectors.gen3;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.lang3.StringUtils;

/**
 * A kind of edge, from a child up to its parent.
 *
 * @param name the step up
 * @param backref the step down
 */
record GraphEdgeType(
    String child, String parent, String name, String backref, String label, String multiplicity) {
  private static final int LONGEST_TABLE = 40;

  String table() {
    String whole =
        ("edge_" + child.replace("_", "") + label.replace("_", "") + parent.replace("_", ""));
    return whole.length() <= LONGEST_TABLE
        ? whole
        : "edge_"
            + DigestUtils.md5Hex(whole).substring(0, 8)
            + "_"
            + brief(child, 10)
            + brief(label, 7)
            + brief(parent, 10);
  }

  /** Whether a parent has at most one such child. */
  boolean hasOneChild() {
    return multiplicity.startsWith("one_to");
  }

  private static String brief(String name, int length) {
    return StringUtils.left(
        Arrays.stream(name.split("_", -1))
            .map(word -> StringUtils.left(word, 2))
            .collect(joining()),
        length);
  }
}
