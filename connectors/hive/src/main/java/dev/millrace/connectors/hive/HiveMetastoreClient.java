package dev.millrace.connectors.hive;

import dev.millrace.spi.ConnectorContext;
import dev.millrace.spi.LineageDataset;
import dev.millrace.spi.Option;
import dev.millrace.support.spark.ExtraCatalogSparkSession;
import dev.millrace.support.text.FailureMessages;
import java.io.File;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;

/**
 * A Hive metastore, through Spark's client.
 *
 * @param inMemory whether it is one for tests, which lasts as long as the process
 */
public record HiveMetastoreClient(ConnectorContext context, boolean inMemory) {
  private static final String CATALOG = "spark.sql.catalogImplementation";

  /** The key of a source's or an output's table. Its value has the database, in lower case. */
  public static final Option<String> TABLE =
      Option.string("table", "The Hive table, as name or database.name.")
          .map(HiveMetastoreClient::tableName);

  /** The metastore that Hadoop's settings name. */
  public HiveMetastoreClient(ConnectorContext context) {
    this(context, false);
  }

  /** A value of {@link #TABLE} as Spark's catalog takes it. */
  public static TableIdentifier identifier(String table) {
    return new TableIdentifier(
        StringUtils.substringAfter(table, "."),
        scala.Option.apply(StringUtils.substringBefore(table, ".")));
  }

  public LineageDataset place(String table) {
    Configuration hadoop = context.hadoop();
    hadoop.addResource("hive-site.xml");
    String servers = hadoop.get("hive.metastore.uris", "");
    return servers.isBlank()
        ? new LineageDataset("hive", table)
        : LineageDataset.at("hive", servers, table);
  }

  /** What the metastore says of a table, if it has it. */
  public static Optional<CatalogTable> find(SparkSession hive, String table) {
    TableIdentifier name = identifier(table);
    try {
      return hive.sessionState().catalog().tableExists(name)
          ? Optional.of(hive.sessionState().catalog().getTableMetadata(name))
          : Optional.empty();
    } catch (AnalysisException e) {
      return Optional.empty();
    }
  }

  /** Whether Hive keeps its changes in files that only Hive can apply. */
  public static boolean isTransactional(CatalogTable table) {
    return table.properties().contains("transactional")
        && table.properties().apply("transactional").equalsIgnoreCase("true");
  }

  /** Does some work in a session that has the metastore, and words its failure. */
  public <T> T with(SparkSession main, String what, Function<SparkSession, T> work) {
    Map<String, String> settings = new HashMap<>(context.hadoopConf());
    settings.keySet().removeIf(key -> !key.matches("(hive|javax\\.jdo|datanucleus)\\..*"));
    if (inMemory) {
      settings = new HashMap<>(InMemory.SETTINGS);
    }
    settings.put(CATALOG, "hive");
    SparkSession hive =
        !inMemory && main.conf().get(CATALOG).equals("hive")
            ? main
            : ExtraCatalogSparkSession.of(main, settings, builder -> {});
    return ExtraCatalogSparkSession.in(
        hive,
        () -> work.apply(hive),
        e ->
            "Cannot %s (%s). Check the table and its database, and hive.metastore.uris in hadoopConf."
                .formatted(what, FailureMessages.describe(e)));
  }

  /** These override any hive-site.xml. The warehouse stays empty, as each table has a path. */
  private static final class InMemory {
    private static final File WAREHOUSE =
        new File(FileUtils.getTempDirectory(), "millrace-warehouse-" + UUID.randomUUID());
    private static final Map<String, String> SETTINGS =
        Map.of(
            "hive.metastore.uris", "",
            "hive.metastore.schema.verification", "false",
            "javax.jdo.option.ConnectionURL", "jdbc:derby:memory:millrace-testkit;create=true",
            "javax.jdo.option.ConnectionDriverName", "org.apache.derby.jdbc.EmbeddedDriver",
            "javax.jdo.option.ConnectionUserName", "APP",
            "datanucleus.schema.autoCreateAll", "true",
            "spark.sql.warehouse.dir", WAREHOUSE.toURI().toString());

    static {
      WAREHOUSE.deleteOnExit();
    }
  }

  private static String tableName(String text) {
    if (!text.matches("(\\w+\\.)?\\w+")) {
      throw new IllegalArgumentException(
          "expected a name such as orders or sales.orders, of letters, digits and _");
    }
    return (text.contains(".") ? text : "default." + text).toLowerCase(Locale.ROOT);
  }
}
