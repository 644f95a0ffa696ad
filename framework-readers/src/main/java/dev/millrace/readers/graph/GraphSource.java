package dev.millrace.readers.graph;

import dev.millrace.InvalidConfigException;
import dev.millrace.spi.Option;
import dev.millrace.spi.Place;
import dev.millrace.spi.Settings;
import dev.millrace.spi.Site;
import dev.millrace.spi.TableSource;
import dev.millrace.support.Failures;
import dev.millrace.support.Variables;
import dev.millrace.support.jdbc.JdbcSettings;
import dev.millrace.support.typed.Conforming;
import dev.millrace.support.yaml.Entry;
import dev.millrace.validation.Problem;
import dev.millrace.validation.TextStyle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Reads a graph. Its own dataset has the nodes that were read, and each mapping gives another. */
public final class GraphSource implements TableSource {
  private static final Option<String> DICTIONARY =
      Option.string("dictionary", "The local file of the data dictionary, schema.json.");
  private static final Option<String> MAPPING =
      Option.string("mapping", "The local file of the mappings, etlMapping.yaml.");
  private static final Option<String> DUMP =
      Option.string("dump", "A folder of Sqoop's CSV for each table, in place of url.");

  @Override
  public String name() {
    return "graph";
  }

  @Override
  public List<Option<?>> options() {
    return Stream.concat(JdbcSettings.OPTIONS.stream(), Stream.of(DICTIONARY, MAPPING, DUMP))
        .toList();
  }

  @Override
  public Optional<Connection> configure(Settings settings, @Nullable StructType schema, Site site) {
    Optional<String> dump = settings.find(DUMP);
    boolean live = settings.find(JdbcSettings.URL).isPresent();
    if (live == dump.isPresent() || schema != null) {
      settings.refuse(DUMP, "give either url or dump, and no schema");
    }
    Store store =
        live ? new Postgres(new JdbcSettings(settings, site)) : new Dump(dump.orElse("."), site);
    Optional<String> mapping = settings.require(MAPPING);
    return settings
        .require(DICTIONARY.map(GraphSource::text))
        .flatMap(
            dictionary ->
                mapping.flatMap(
                    file -> {
                      Set<String> problems = new LinkedHashSet<>();
                      try {
                        Needs needs =
                            new Needs(
                                new Dictionary(
                                    Variables.json(dictionary)
                                        .orElseThrow(
                                            () ->
                                                new IllegalArgumentException(
                                                    "it is no JSON. Give the dictionary's"
                                                        + " schema.json"))));
                        List<Mapping> mappings =
                            Mapping.readAll(
                                Entry.read(
                                    Path.of(file),
                                    (line, what) ->
                                        problems.add(
                                            Path.of(file).getFileName()
                                                + ":"
                                                + line
                                                + ": "
                                                + what)),
                                needs);
                        problems.forEach(problem -> settings.refuse(MAPPING, problem));
                        return Optional.of(
                            new Graph(
                                store,
                                needs,
                                mappings,
                                DigestUtils.sha256Hex(dictionary + text(file))));
                      } catch (IllegalArgumentException e) {
                        settings.refuse(DICTIONARY, "dictionary: " + e.getMessage());
                      } catch (InvalidConfigException e) {
                        settings.refuse(MAPPING, StringUtils.stripEnd(e.getMessage(), "."));
                      }
                      return Optional.empty();
                    }));
  }

  private static String text(String file) {
    try {
      return Files.readString(Path.of(file)).replaceFirst("^\uFEFF", "");
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "it cannot be read (%s). Correct the path".formatted(Failures.describe(e)), e);
    }
  }

  /** A run reads it first, and then each of its parts. */
  private static final class Graph implements Connection {
    private final Store store;
    private final Needs needs;
    private final List<Mapping> mappings;
    private final String files;
    private Tables tables = new Tables();

    Graph(Store store, Needs needs, List<Mapping> mappings, String files) {
      this.store = store;
      this.needs = needs;
      this.mappings = mappings;
      this.files = files;
    }

    @Override
    public Place place() {
      return store.place();
    }

    @Override
    public String describe() {
      return "nodes";
    }

    @Override
    public Optional<Function<Map<String, String>, String>> version() {
      return Optional.of(
          variables -> DigestUtils.sha256Hex(files + store.version(needs.tables(), variables)));
    }

    @Override
    public List<Part> parts() {
      return mappings.stream()
          .map(mapping -> new Part(mapping.type(), mapping.index(), new Documents(mapping)))
          .toList();
    }

    @Override
    public Scan read(SparkSession spark, Span span, Map<String, String> variables) {
      // Those of a run that failed before its last part.
      tables.close();
      tables = new Tables();
      try (Store.View view = store.open(spark, needs.tables(), variables)) {
        tables.load(spark, view, needs);
      } catch (ExecutionException e) {
        throw new IllegalStateException(e);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new IllegalStateException(e);
      }
      return new Scan(tables.allNodes(needs.nodes().keySet()), () -> {});
    }

    private final class Documents implements Connection {
      private final Mapping mapping;

      Documents(Mapping mapping) {
        this.mapping = mapping;
      }

      @Override
      public Place place() {
        return store.place();
      }

      @Override
      public String describe() {
        return "documents";
      }

      @Override
      public Scan read(SparkSession spark, Span span, Map<String, String> variables) {
        Dataset<Row> rows = mapping.documents(tables);
        boolean last = mappings.get(mappings.size() - 1).type().equals(mapping.type());
        return new Scan(
            new Conforming(rows.schema(), rows.schema(), TextStyle.in(ZoneOffset.UTC))
                .applyToTable(rows, Problem.none(), mapping.type()),
            last ? tables::close : () -> {});
      }
    }
  }
}
