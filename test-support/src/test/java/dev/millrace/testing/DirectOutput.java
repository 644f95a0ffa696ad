package dev.millrace.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.internal.config.ConfigFolder;
import dev.millrace.internal.config.ConfigLoader;
import dev.millrace.internal.config.DeploymentEnvironment;
import dev.millrace.spi.output.CommitMarker;
import dev.millrace.spi.output.ServerOutput;
import dev.millrace.support.Storage;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** The connection of a workflow's one output, called as a run would call it. */
public final class DirectOutput implements AutoCloseable {
  private static final Storage STORAGE = new Storage(new Configuration());

  public final ServerOutput connection;
  private final Project project;

  /** Writes and loads a workflow whose output "o" has these settings. */
  public DirectOutput(Project project, String workflow, String settings) {
    this.project = project;
    project.write(
        workflow + ".conf",
        "sources.s { format = csv, path = @/in, incremental = false }\noutputs.o { from = s\n%s }"
            .formatted(settings)
            .replace("@/", "${configDir}/"));
    connection =
        (ServerOutput)
            new ConfigLoader(
                    new ConfigFolder(project.folder),
                    DeploymentEnvironment.choose("local"),
                    Map.of(),
                    Map.of())
                .load(List.of(workflow))
                .workflows()
                .get(0)
                .outputs()
                .get(0)
                .output();
    connection.attach(Project::spark);
  }

  /** Publishes the result of a query. */
  public DirectOutput publish(long sequence, String query) {
    return publish(sequence, query, connection::load);
  }

  /** The same for a run that has read the partitions which a second query gives. */
  public DirectOutput publishPartitions(long sequence, String query, String partitions) {
    return publish(
        sequence,
        query,
        (whole, rows) -> connection.loadPartitions(whole, rows, Project.spark().sql(partitions)));
  }

  /** The same for a run that has read all of its source as one partition. */
  public DirectOutput publishAsOnePartition(long sequence, String query) {
    return publish(
        sequence,
        query,
        (whole, rows) ->
            connection.loadPartitions(whole, rows, Project.spark().range(1).drop("id")));
  }

  private DirectOutput publish(
      long sequence,
      String query,
      BiFunction<CommitMarker, Supplier<Dataset<Row>>, Map<String, String>> load) {
    String folder = "staged-" + UUID.randomUUID();
    String path = project.folder.resolve(folder).toString();
    connection.prepare(Project.spark().sql(query)).coalesce(1).write().parquet(path);
    Dataset<Row> staged = Project.spark().read().parquet(path);
    List<URI> files = project.files(folder).stream().map(it -> it.toUri()).toList();
    CommitMarker whole = new CommitMarker("state", sequence, sequence, staged.count());
    connection.publish(load.apply(whole, () -> staged), whole, STORAGE, files);
    return this;
  }

  /** Sets its own mark to that of another workflow's output, as "state rename" does. */
  public DirectOutput takeMarkOf(String workflow) {
    Map<String, CommitMarker> marks = connection.markersByOwner();
    assertThat(marks).containsKey(owner(workflow));
    connection.publish(connection.target(), marks.get(owner(workflow)), STORAGE, List.of());
    return this;
  }

  /** The sequence number of its surviving mark, or 0. */
  public long surviving() {
    return connection.survivingMarker().map(CommitMarker::sequence).orElse(0L);
  }

  /** The sequence number of each owner's surviving mark. */
  public Map<String, Long> owners() {
    Map<String, Long> owners = new TreeMap<>();
    connection.markersByOwner().forEach((owner, mark) -> owners.put(owner, mark.sequence()));
    return owners;
  }

  public static String owner(String workflow) {
    return "local." + workflow + ".o";
  }

  @Override
  public void close() {
    connection.close();
  }
}
