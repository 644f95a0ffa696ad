package dev.millrace.operations;

import java.io.IOException;
import java.util.function.Consumer;

/** The web UI, which a module of its own provides. */
public interface WebUiProvider {
  /**
   * Serves it beside a driver, until the result is closed.
   *
   * @param announce gets the line with its link, which may hold a token
   */
  AutoCloseable serve(Operations driver, ConfigSource config, Consumer<String> announce)
      throws IOException;
}
