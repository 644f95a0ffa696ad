package dev.millrace.connectors.jdbc;

import dev.millrace.testing.JdbcSourceContract;

class H2SourceTest extends JdbcSourceContract {
  @Override
  public String url() {
    return "jdbc:h2:mem:" + table + ";DB_CLOSE_DELAY=-1";
  }

  @Override
  public String localTime() {
    return "timestamp(6)";
  }

  @Override
  public String anyNumber() {
    return "numeric(60,30)";
  }
}
