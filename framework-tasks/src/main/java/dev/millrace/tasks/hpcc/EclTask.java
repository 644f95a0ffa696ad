package dev.millrace.tasks.hpcc;

import dev.millrace.spi.Option;
import dev.millrace.spi.Settings;
import dev.millrace.spi.Task;
import dev.millrace.spi.Values;
import dev.millrace.support.Template;
import dev.millrace.support.Variables;
import dev.millrace.tasks.Script;
import dev.millrace.tasks.process.Program;
import dev.millrace.validation.SqlText;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs ECL with eclplus. */
public final class EclTask implements Task {
  private static final Pattern NOT_CODE =
      Pattern.compile("(?s)'''.*?'''|'(?:[^'\\\\]++|\\\\.)*+'|//[^\\n]*+|/\\*.*?\\*/");
  private static final Option<String> CLUSTER =
      Option.string("cluster", "The cluster that runs it, such as thor.");
  private static final Option<Layout> FORMAT =
      Option.choice("format", Layout.class, "The form of the results.");

  private enum Layout {
    DEFAULT,
    XML,
    CSV,
    CSVH,
    RUNECL,
    BIN
  }

  @Override
  public String name() {
    return "ecl";
  }

  @Override
  public List<Option<?>> options() {
    return Stream.concat(
            ClientTool.KEYS.stream(),
            Stream.of(CLUSTER, FORMAT, Script.TEXT, Script.FILE, Program.OUTPUT))
        .toList();
  }

  @Override
  public Optional<Work> configure(Settings settings) {
    Map<String, String> own = new LinkedHashMap<>(Map.of("action", "query"));
    own.put("cluster", settings.require(CLUSTER).orElse(""));
    settings.find(FORMAT).ifPresent(it -> own.put("format", Values.label(it)));
    ClientTool tool = new ClientTool(settings, "eclplus", "user", own);
    Script script = Script.read(settings);
    Program.Output output = Program.Output.read(settings);
    return Optional.of(
        script.work(
            context -> {
              try (Program program = new Program(context)) {
                List<String> command = tool.command(program, context);
                command.add(
                    "@"
                        + program
                            .file("query.ecl", fill(script.load(context), context.variables()))
                            .getFileName());
                return program.succeed(
                    command, output, "Correct the script, or check server and cluster");
              }
            }));
  }

  /** A value is text inside quotes, and a number or a string outside them. */
  private static String fill(String ecl, Map<String, String> variables) {
    Template template = new Template(ecl, variables);
    return SqlText.rewrite(
        template.marked(),
        NOT_CODE,
        code ->
            template.fill(
                code, value -> Variables.asNumber(value).orElse(" '" + escape(value) + "' ")),
        other -> template.fillString(other, other.startsWith("'") ? EclTask::escape : value -> ""));
  }

  private static String escape(String value) {
    return value
        .replace("\\", "\\\\")
        .replace("'", "\\'")
        .replace("\n", "\\n")
        .replace("\r", "\\r");
  }
}
