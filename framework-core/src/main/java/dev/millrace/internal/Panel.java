package dev.millrace.internal;

import dev.millrace.internal.config.ConfigLoader;
import java.io.IOException;
import java.util.function.Consumer;

/** The web UI, which a module of its own provides. */
public interface Panel {
  /**
   * Serves it beside a driver, until the result is closed.
   *
   * @param announce gets the line with its link, which may hold a token
   */
  AutoCloseable serve(Application driver, ConfigLoader loader, Consumer<String> announce)
      throws IOException;
}
