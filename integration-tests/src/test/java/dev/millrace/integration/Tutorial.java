package dev.millrace.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The tutorial as one shell script. Its last command starts a driver that stays.
 *
 * @param outputs what the page says that the commands print, without times
 */
record Tutorial(String script, List<String> outputs) {
  static final String PAGE = "docs/tutorial.md";

  private static final Pattern SAVE_AS = Pattern.compile("(?s).*\\bas `([^`]+)`");

  /** Leaves out the first command, which installs Millrace. */
  static Tutorial read() throws IOException {
    List<String> lines = Files.readAllLines(Project.ROOT.resolve(PAGE));
    List<String> commands = new ArrayList<>();
    List<String> outputs = new ArrayList<>();
    for (Samples.Sample block :
        Samples.all().stream().filter(it -> it.page().equals(PAGE)).skip(1).toList()) {
      switch (block.language()) {
        case "sh" -> commands.addAll(block.text().lines().toList());
        case "" -> outputs.add(withoutTimes(block.text()).strip());
        default -> commands.add(save(block, String.join("\n", lines.subList(0, block.line() - 1))));
      }
    }
    // The driver takes the shell's place, so that ending the shell ends the driver.
    commands.add("exec " + commands.remove(commands.size() - 1));
    return new Tutorial(String.join("\n", commands), outputs);
  }

  static String withoutTimes(String output) {
    return output.replaceAll(" +[0-9.]+ s\n", "\n");
  }

  /** The text before a file's content says where to save it. */
  private static String save(Samples.Sample block, String before) {
    Matcher path = SAVE_AS.matcher(before);
    assertThat(path.lookingAt()).as("a file name for %s", block).isTrue();
    return "cat > %s <<'END'\n%sEND".formatted(path.group(1), block.text());
  }
}
