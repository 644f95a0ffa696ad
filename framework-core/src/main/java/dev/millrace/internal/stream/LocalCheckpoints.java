package dev.millrace.internal.stream;

import dev.millrace.support.LocalFiles;
import java.net.URI;

/**
 * Local files for Spark's checkpoints, for which Hadoop's own would start several processes each.
 * It has a scheme of its own, because a query's other code may rely on Hadoop's class for "file".
 */
public final class LocalCheckpoints extends LocalFiles {
  static final String SCHEME = "millrace-checkpoint";

  @Override
  public String getScheme() {
    return SCHEME;
  }

  @Override
  public URI getUri() {
    return URI.create(SCHEME + ":///");
  }
}
