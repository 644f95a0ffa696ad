package dev.millrace.connectors.delta;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.delta.Snapshot;

/**
 * Finds each writer's last transaction that RESTORE or REPLACE TABLE has not undone. Delta keeps
 * the transaction ids through both, so the log is read backwards until every writer is found. That
 * is usually one file.
 */
final class DeltaCommitMarkerReader {
  private static final ObjectReader ACTIONS = new ObjectMapper().readerFor(JsonNode.class);

  private DeltaCommitMarkerReader() {}

  /**
   * One file of the log.
   *
   * @param files those that the commit adds or removes, each with its deletion vector
   */
  private record Commit(String operation, Map<String, Long> transactions, List<String> files) {}

  /**
   * The surviving version of each writer that has one.
   *
   * @param recorded the last version of each writer that is asked for, by its application id
   */
  static Map<String, Long> of(Snapshot latest, Map<String, Long> recorded) {
    Map<String, Long> found = new HashMap<>();
    Map<String, Long> sought = new HashMap<>(recorded);
    // A restore to a time does not record its version. That version is reached once no file
    // differs.
    Set<String> differing = new HashSet<>();
    for (long version = latest.version(); version >= 0 && !sought.isEmpty(); version--) {
      Commit commit = read(latest, version).orElse(null);
      if (commit == null) {
        // The log's retention ends here.
        found.putAll(sought);
        break;
      }
      boolean undone = !differing.isEmpty();
      for (Map.Entry<String, Long> transaction : commit.transactions().entrySet()) {
        if (undone) {
          sought.replace(transaction.getKey(), transaction.getValue() - 1);
        } else if (sought.remove(transaction.getKey()) != null) {
          found.put(transaction.getKey(), transaction.getValue());
        }
      }
      if (undone || commit.operation().equals("RESTORE")) {
        for (String file : commit.files()) {
          if (!differing.remove(file)) {
            differing.add(file);
          }
        }
      } else if (commit.operation().contains("REPLACE TABLE")) {
        break;
      }
    }
    return found;
  }

  private static Optional<Commit> read(Snapshot table, long version) {
    Path file =
        new Path(table.deltaLog().logPath(), String.format(Locale.ROOT, "%020d.json", version));
    try {
      FileSystem files = file.getFileSystem(table.deltaLog().newDeltaHadoopConf());
      try (InputStream in = files.open(file);
          MappingIterator<JsonNode> actions = ACTIONS.readValues(in)) {
        return Optional.of(parse(actions));
      }
    } catch (FileNotFoundException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Commit parse(MappingIterator<JsonNode> actions) throws IOException {
    String operation = "";
    Map<String, Long> transactions = new HashMap<>();
    List<String> files = new ArrayList<>();
    boolean changesFiles = false;
    while (actions.hasNextValue()) {
      JsonNode action = actions.nextValue();
      if (action.has("commitInfo")) {
        operation = action.at("/commitInfo/operation").asText();
      } else if (action.has("txn")) {
        transactions.put(action.at("/txn/appId").asText(), action.at("/txn/version").asLong());
      } else if (action.has("add") || action.has("remove")) {
        JsonNode file = action.path(action.has("add") ? "add" : "remove");
        files.add(
            String.join(
                " ",
                file.path("path").asText(),
                file.at("/deletionVector/pathOrInlineDv").asText(),
                file.at("/deletionVector/offset").asText()));
        // Computing statistics adds the files that are there once more.
        changesFiles |= action.has("remove") || file.path("dataChange").asBoolean();
      }
    }
    return new Commit(operation, transactions, changesFiles ? files : List.of());
  }
}
