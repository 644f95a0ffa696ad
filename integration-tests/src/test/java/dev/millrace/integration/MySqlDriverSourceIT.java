package dev.millrace.integration;

/** The same source through MySQL's own driver. */
class MySqlDriverSourceIT extends MariaDbSourceIT {
  @Override
  public String url() {
    return super.url().replace("mariadb", "mysql");
  }
}
