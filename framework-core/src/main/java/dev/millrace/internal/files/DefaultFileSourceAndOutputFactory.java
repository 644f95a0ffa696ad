package dev.millrace.internal.files;

import dev.millrace.internal.config.FileOutputConfig;
import dev.millrace.internal.config.FileSourceAndOutputFactory;
import dev.millrace.internal.config.FileSourceConfig;
import dev.millrace.spi.output.Output;
import dev.millrace.spi.source.Source;

/** Makes {@link FileSource}s and {@link FileOutput}s. */
public final class DefaultFileSourceAndOutputFactory implements FileSourceAndOutputFactory {
  @Override
  public Source source(FileSourceConfig config) {
    return new FileSource(config);
  }

  @Override
  public Output output(FileOutputConfig config) {
    return new FileOutput(config);
  }
}
