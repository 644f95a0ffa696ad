package dev.millrace.spi;

import java.net.URI;
import org.apache.commons.lang3.StringUtils;

/**
 * What lineage calls a dataset, by OpenLineage's conventions. Whatever reads or writes the same
 * data gives the same place. It holds no secret.
 *
 * @param namespace the server or file system, as in {@code kafka://broker:9092}
 */
public record Place(String namespace, String name) {
  /** The first of some servers, given as a list of host and port with commas. */
  public static Place at(String scheme, String servers, String name) {
    return new Place(
        scheme
            + "://"
            + StringUtils.substringBefore(servers, ",").strip().replaceFirst("^\\w+://", ""),
        name);
  }

  /** A folder, from its qualified path. */
  public static Place of(URI folder) {
    return new Place(
        folder.getScheme() + (folder.getAuthority() == null ? "" : "://" + folder.getAuthority()),
        folder.getPath());
  }
}
