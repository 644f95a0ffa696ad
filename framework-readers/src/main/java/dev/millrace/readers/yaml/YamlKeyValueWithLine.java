package dev.millrace.readers.yaml;

import dev.millrace.InvalidConfigException;
import dev.millrace.support.text.FailureMessages;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/** A key of a YAML file, with its value and its line. */
public record YamlKeyValueWithLine(String key, int line, Node value, YamlProblems into) {
  private static final int MAX_BYTES = 1 << 20;

  /** The top of a file, or InvalidConfigException. */
  public static YamlKeyValueWithLine read(Path file, YamlProblems into) {
    LoaderOptions options = new LoaderOptions();
    options.setMergeOnCompose(true);
    try {
      if (Files.size(file) > MAX_BYTES) {
        throw new InvalidConfigException(file + " is larger than the limit of 1 MiB. Divide it.");
      }
      if (new Yaml(options).compose(new StringReader(Files.readString(file)))
          instanceof MappingNode root) {
        return new YamlKeyValueWithLine("the file", 1, root, into);
      }
      throw new InvalidConfigException(file + " has no keys. Give the right file.");
    } catch (MarkedYAMLException e) {
      throw new InvalidConfigException(
          "%s:%s: %s. Correct the YAML."
              .formatted(file.getFileName(), e.getProblemMark().getLine() + 1, e.getProblem()));
    } catch (IOException | YAMLException e) {
      throw new InvalidConfigException(
          "Cannot read %s (%s). Correct the path, and save it as YAML in UTF-8."
              .formatted(file, FailureMessages.describe(e)));
    }
  }

  public boolean isBlock() {
    return value instanceof MappingNode;
  }

  public boolean isList() {
    return value instanceof SequenceNode;
  }

  public boolean isNull() {
    return value.getTag().equals(Tag.NULL);
  }

  /** The value as it is written. */
  public String text() {
    if (value instanceof ScalarNode scalar) {
      return scalar.getValue();
    }
    refuse("expected one value");
    return "";
  }

  public boolean isTrue() {
    if (!text().matches("(?i)true|false|yes|no|[01]")) {
      refuse("expected true or false");
    }
    return text().matches("(?i)true|yes|1");
  }

  /** The keys of a block, in their order. */
  public List<YamlKeyValueWithLine> children() {
    if (!(value instanceof MappingNode block) || value.isTwoStepsConstruction()) {
      if (!isNull()) {
        refuse("expected a block of keys that does not hold itself");
      }
      return List.of();
    }
    Map<String, YamlKeyValueWithLine> children = new LinkedHashMap<>();
    for (NodeTuple pair : block.getValue()) {
      int at = pair.getKeyNode().getStartMark().getLine() + 1;
      YamlKeyValueWithLine child =
          new YamlKeyValueWithLine(
              new YamlKeyValueWithLine(key, at, pair.getKeyNode(), into).text(),
              at,
              pair.getValueNode(),
              into);
      if (pair.getKeyNode() instanceof ScalarNode name
          && name.isPlain()
          && child.key().matches("(?s)\\h.*|.*\\h")) {
        child.refuse("the key starts or ends with a no-break space. Remove it, or quote the key");
      }
      if (children.putIfAbsent(child.key(), child) != null) {
        child.refuse("the key is there twice. Rename one");
      }
    }
    return List.copyOf(children.values());
  }

  /** The items of a list; any other value counts as a list of one. */
  public List<YamlKeyValueWithLine> items() {
    return value instanceof SequenceNode list
        ? list.getValue().stream()
            .map(
                item ->
                    new YamlKeyValueWithLine(key, item.getStartMark().getLine() + 1, item, into))
            .toList()
        : List.of(this);
  }

  /** Records a problem. Say what is wrong, then what to do. */
  public void refuse(String why) {
    into.refuse(line, key + ": " + why);
  }

  /** Tells the user where it now works otherwise. */
  public void note(String what) {
    into.note(line, key + ": " + what);
  }
}
