package dev.millrace.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.millrace.MillraceException;
import dev.millrace.support.StoredJson;
import java.io.IOException;

/** The stored form of every record: JSON with a format version, and only the fields it names. */
public final class VersionedJson {
  /** Rises when an older release would misread what this one stores. */
  public static final int FORMAT_VERSION = 3;

  private static final String VERSION = "formatVersion";

  private VersionedJson() {}

  /** The record as it is stored. */
  public static byte[] bytes(Object record) {
    return tree(record).toString().getBytes(UTF_8);
  }

  /** The record with its format version first. */
  public static ObjectNode tree(Object record) {
    ObjectNode fields = StoredJson.MAPPER.valueToTree(record);
    return StoredJson.MAPPER.createObjectNode().put(VERSION, FORMAT_VERSION).setAll(fields);
  }

  /**
   * Reads a stored record.
   *
   * @param where names the record in a message
   * @throws IOException if it is damaged
   * @throws MillraceException if a newer release wrote it
   */
  public static <T> T parse(byte[] bytes, Class<T> type, String where) throws IOException {
    if (!(StoredJson.MAPPER.readTree(bytes) instanceof ObjectNode fields)
        || !fields.path(VERSION).isInt()) {
      throw new IOException("it has no " + VERSION);
    }
    int version = fields.remove(VERSION).intValue();
    if (version > FORMAT_VERSION) {
      throw new MillraceException(
          "%s has format version %s, and this release reads up to %s. Upgrade Millrace."
              .formatted(where, version, FORMAT_VERSION));
    }
    if (version < StateFormat3Migration.VERSION) {
      StateFormat3Migration.apply(fields);
    }
    return StoredJson.MAPPER.treeToValue(fields, type);
  }
}
