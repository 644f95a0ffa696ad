package dev.millrace.integration;

import dev.millrace.testing.DatabaseServer;
import org.junit.jupiter.api.extension.RegisterExtension;

class MariaDbMarksIT extends JdbcMarksContract {
  @RegisterExtension static final DatabaseServer SERVER = DatabaseServer.mariaDb();

  @Override
  public String url() {
    return SERVER.url();
  }
}
