package dev.millrace.testing;

import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.postgresql.PGConnection;

/** A test that has a copy of the example's graph. */
public abstract class WithGraph extends InProject {
  @BeforeEach
  public void copyTheExample() throws IOException {
    Path example = Project.ROOT.resolve("examples/graph");
    try (Stream<Path> all = Files.walk(example)) {
      for (Path file :
          all.filter(Files::isRegularFile)
              .filter(it -> !example.relativize(it).toString().matches("(out|\\.millrace)/.*"))
              .toList()) {
        project.write(
            example.relativize(file).toString().replace("graph.conf", "w.conf"),
            Files.readAllBytes(file));
      }
    }
  }

  /** Loads a dump into a new database, and gives its URL. */
  public static String load(DatabaseServer server, Path dump, String name)
      throws SQLException, IOException {
    try (Connection admin =
        DriverManager.getConnection(server.url(), "mill", DatabaseServer.PASSWORD)) {
      admin.createStatement().execute("create database " + name);
    }
    String url = server.url().replaceFirst("postgres$", name);
    try (Connection connection = DriverManager.getConnection(url, "mill", DatabaseServer.PASSWORD);
        Stream<Path> tables = Files.list(dump)) {
      for (Path table : tables.toList()) {
        String ids =
            table.getFileName().toString().startsWith("node")
                ? "node_id text primary key"
                : "src_id text, dst_id text";
        connection
            .createStatement()
            .execute(
                "create table %s (created timestamptz, acl text[], _sysan jsonb, _props jsonb, %s)"
                    .formatted(table.getFileName(), ids));
        connection
            .unwrap(PGConnection.class)
            .getCopyAPI()
            .copyIn(
                "copy " + table.getFileName() + " from stdin csv",
                new StringReader(Files.readString(table.resolve("part-m-00000"))));
      }
    }
    return url;
  }
}
