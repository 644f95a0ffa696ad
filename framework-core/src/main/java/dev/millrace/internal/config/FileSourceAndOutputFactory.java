package dev.millrace.internal.config;

import dev.millrace.spi.output.Output;
import dev.millrace.spi.source.Source;
import java.util.ServiceLoader;

/**
 * Makes the source and the output that every format of files shares. It is found as a service, as
 * the other connectors are, so that loading a config depends on none of them.
 */
public interface FileSourceAndOutputFactory {
  Source source(FileSourceConfig config);

  Output output(FileOutputConfig config);

  static FileSourceAndOutputFactory find() {
    return ServiceLoader.load(FileSourceAndOutputFactory.class).findFirst().orElseThrow();
  }
}
