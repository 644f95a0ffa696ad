package dev.millrace.ui;

import dev.millrace.operations.ConfigSource;
import dev.millrace.operations.Operations;
import dev.millrace.operations.WebUiProvider;
import java.io.IOException;
import java.util.function.Consumer;

/** Serves the UI from a running driver. */
public final class InDriverWebUiServer implements WebUiProvider {
  @Override
  public AutoCloseable serve(Operations driver, ConfigSource loader, Consumer<String> announce)
      throws IOException {
    UiServer server = new UiServer(driver, loader, driver.settings().ui().port(), false);
    announce.accept("The UI is at " + server.link());
    return server;
  }
}
