package dev.millrace.examples;

class H2SourceTest extends JdbcSourceContract {
  @Override
  String url() {
    return "jdbc:h2:mem:" + table + ";DB_CLOSE_DELAY=-1";
  }

  @Override
  String localTime() {
    return "timestamp(6)";
  }

  @Override
  String anyNumber() {
    return "numeric(60,30)";
  }
}
