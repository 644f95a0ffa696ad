package dev.millrace.connectors.jdbc.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.connectors.jdbc.JdbcSession;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.sql.Types;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** Sends rows to PostgreSQL with COPY, which takes a third of the time of INSERT. */
final class PostgresCopyLoader implements AutoCloseable {
  private static final int BUFFER = 1 << 16;

  private final CopyIn copy;
  private final StringBuilder text = new StringBuilder();

  PostgresCopyLoader(JdbcSession session, String tableAndColumns) throws SQLException {
    this.copy =
        session
            .connection()
            .unwrap(PGConnection.class)
            .getCopyAPI()
            .copyIn("COPY " + tableAndColumns + " FROM STDIN");
  }

  /** Adds a value other than the last of its row. */
  void add(@Nullable Object value, JdbcSession.Column column) {
    if (value == null) {
      text.append("\\N");
    } else if (value instanceof String string) {
      text.append(
          string
              .replace("\\", "\\\\")
              .replace("\t", "\\t")
              .replace("\n", "\\n")
              .replace("\r", "\\r"));
    } else if (value instanceof byte[] bytes) {
      text.append("\\\\x").append(HexFormat.of().formatHex(bytes));
    } else if (value instanceof BigDecimal number) {
      text.append(number.toPlainString());
    } else if (value instanceof Float number && column.type() != Types.REAL) {
      text.append(number.doubleValue());
    } else {
      text.append(value instanceof Boolean flag ? (Object) (flag ? 1 : 0) : value);
    }
    text.append('\t');
  }

  void endRow(long last) throws SQLException {
    if (text.append(last).append('\n').length() >= BUFFER) {
      send();
    }
  }

  void finish() throws SQLException {
    send();
    copy.endCopy();
  }

  @Override
  public void close() throws SQLException {
    if (copy.isActive()) {
      copy.cancelCopy();
    }
  }

  private void send() throws SQLException {
    byte[] bytes = text.toString().getBytes(UTF_8);
    copy.writeToCopy(bytes, 0, bytes.length);
    text.setLength(0);
  }
}
