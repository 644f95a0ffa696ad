package dev.millrace.integration;

import dev.millrace.testing.InProject;
import dev.millrace.testing.Project;
import dev.millrace.testing.World;
import java.nio.file.Files;
import java.nio.file.Path;

/** A test of a stream from timed page views in "in" to the result "t" in "out". */
abstract class InStream extends InProject {
  static final String COUNTS =
      "select date_format(window.start, 'HH:mm') minute, page, count(*) n from s group by"
          + " window(at, '1 minute'), page";
  private int files;

  Project stream(String more) {
    return project.workflow(
        """
        runMode = STREAM
        sources.s { format = csv, path = @/in, schema = "at timestamp, page string", watermark { column = at, delay = 1m }, rejects.path = @/rejects }
        outputs.o { from = t, format = parquet, path = @/out }
        """
            + more);
  }

  Project sql(String query) {
    return stream("transactions = [{ name = t, sql = \"" + query + "\" }]");
  }

  Path deliver(String... rows) {
    project.write("in/.next", "at,page\n2024-03-01 " + String.join("\n2024-03-01 ", rows));
    Path file = project.folder.resolve("in/" + ++files + ".csv");
    return World.io(() -> Files.move(project.folder.resolve("in/.next"), file));
  }

  String once() {
    return project.run("--once").succeeded().out();
  }
}
