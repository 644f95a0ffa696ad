package dev.millrace.examples;

/** The same source through MySQL's own driver. */
class MySqlDriverSourceIT extends MariaDbSourceIT {
  @Override
  String url() {
    return super.url().replace("mariadb", "mysql");
  }
}
