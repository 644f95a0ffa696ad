package dev.millrace.spi.source;

import dev.millrace.spi.ConnectorServices;
import java.util.Map;

/** A source that each run reads whole, such as a table. It is its own connection. */
public interface WholeSource extends Source, SourceConnection {
  /** Describes all rows, good or bad. They are scanned once. */
  SourceScan read(ReadContext context);

  @Override
  default SourceScan read(SourceInput input, ReadContext context) {
    return read(context);
  }

  @Override
  default ReadMode readMode() {
    return ReadMode.WHOLE;
  }

  @Override
  default SourceConnection connect(ConnectorServices runtime) {
    return this;
  }

  @Override
  default SourceInput all(PlanContext context) {
    return SourceInput.of(true, Map.of());
  }
}
