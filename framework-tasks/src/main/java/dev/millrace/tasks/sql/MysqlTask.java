package dev.millrace.tasks.sql;

import dev.millrace.spi.Option;
import dev.millrace.spi.Settings;
import dev.millrace.spi.Task;
import dev.millrace.support.jdbc.Session;
import dev.millrace.support.jdbc.SqlTemplate;
import dev.millrace.tasks.Script;
import dev.millrace.tasks.process.Program;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Runs a script with the client mysql. */
public final class MysqlTask implements Task {
  @Override
  public String name() {
    return "mysql";
  }

  @Override
  public List<Option<?>> options() {
    return Stream.concat(
            MysqlClient.KEYS.stream(), Stream.of(Script.TEXT, Script.FILE, Program.OUTPUT))
        .toList();
  }

  @Override
  public Optional<Work> configure(Settings settings) {
    MysqlClient client =
        new MysqlClient(settings, name(), Map.of("default-character-set", "utf8mb4"));
    Optional<String> database = settings.find(MysqlClient.DATABASE);
    Script script = Script.read(settings);
    Program.Output output = Program.Output.read(settings);
    return Optional.of(
        script.work(
            context -> {
              try (Program program = new Program(context)) {
                List<String> command = client.command(program, context);
                database.ifPresent(name -> command.add("--database=" + context.fill(name)));
                return program
                    .reading(
                        new SqlTemplate(Session.Product.MYSQL, true)
                            .fill(script.load(context), context.variables()))
                    .succeed(command, output, "Correct the script, or how it reaches the server");
              }
            }));
  }
}
