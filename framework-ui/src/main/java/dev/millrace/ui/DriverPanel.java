package dev.millrace.ui;

import dev.millrace.internal.Application;
import dev.millrace.internal.Panel;
import dev.millrace.internal.config.ConfigLoader;
import java.io.IOException;
import java.util.function.Consumer;

/** Serves the UI from a running driver. */
public final class DriverPanel implements Panel {
  @Override
  public AutoCloseable serve(Application driver, ConfigLoader loader, Consumer<String> announce)
      throws IOException {
    UiServer server = new UiServer(driver, loader, driver.config().ui().port(), false);
    announce.accept("The UI is at " + server.link());
    return server;
  }
}
