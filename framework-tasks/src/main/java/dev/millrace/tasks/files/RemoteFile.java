package dev.millrace.tasks.files;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;

/** One file on a server. */
interface RemoteFile extends Closeable {
  /** How long a server may stay silent, in milliseconds. */
  int SILENCE = 120_000;

  /** Who asks for it. */
  record Account(Optional<String> user, Optional<String> password) {}

  /**
   * The file's content.
   *
   * @param version differs whenever the content does; empty if the server does not say
   * @param length negative if the server does not say
   */
  record Content(InputStream bytes, String version, long length) {}

  /** None if the file still has the known version, which is empty if there is none. */
  Optional<Content> open(String known) throws IOException;

  /** After the last byte: fails unless the server agrees that it was the last. */
  default void confirm() throws IOException {}
}
