package dev.millrace.spi;

import dev.millrace.support.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import org.apache.commons.lang3.StringUtils;

/**
 * What lineage calls a dataset, by OpenLineage's conventions. Whatever reads or writes the same
 * data gives the same place. It holds no secret.
 *
 * @param namespace the server or file system, as in {@code kafka://broker:9092}
 */
public record LineageDataset(String namespace, String name) {
  /** The first of some servers, given as a list of host and port with commas. */
  public static LineageDataset at(String scheme, String servers, String name) {
    return new LineageDataset(
        scheme
            + "://"
            + StringUtils.substringBefore(servers, ",").strip().replaceFirst("^\\w+://", ""),
        name);
  }

  /** A folder, from its qualified path. */
  public static LineageDataset of(URI folder) {
    return new LineageDataset(
        folder.getScheme() + (folder.getAuthority() == null ? "" : "://" + folder.getAuthority()),
        folder.getPath());
  }

  /** Names the fixed start of a path, so that one workflow's output is the next one's input. */
  public static LineageDataset ofPath(Storage storage, String path) {
    try {
      return of(
          storage
              .qualify(
                  StringUtils.defaultIfEmpty(path.replaceFirst("(?s)[^/]*[*?\\[{].*", ""), "."))
              .toUri());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
