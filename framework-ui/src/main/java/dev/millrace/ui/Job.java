package dev.millrace.ui;

import dev.millrace.internal.config.ConfigFolder;
import dev.millrace.internal.config.ConfigLoader;
import dev.millrace.internal.config.Environment;
import java.io.File;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A query or a preview, as it is sent to the {@link Worker}. It goes through a pipe, as the
 * arguments may hold secrets.
 *
 * @param folder null if the config is on the classpath
 * @param draft a text to take in place of the workflow's file
 * @param sql null for a preview
 * @param dataset null for a query
 */
record Job(
    @Nullable String folder,
    String environment,
    Map<String, String> arguments,
    String workflow,
    @Nullable String draft,
    @Nullable String sql,
    @Nullable String dataset) {
  static Job of(
      ConfigLoader loader,
      String workflow,
      @Nullable String draft,
      @Nullable String sql,
      @Nullable String dataset) {
    return new Job(
        loader.folder().path().map(Object::toString).orElse(null),
        loader.environment().name(),
        loader.arguments(),
        workflow,
        draft,
        sql,
        dataset);
  }

  ConfigLoader loader() {
    ConfigLoader loader =
        new ConfigLoader(
                new ConfigFolder(folder == null ? null : new File(folder).toPath()),
                Environment.choose(environment),
                arguments,
                System.getenv())
            .again();
    return draft == null ? loader : loader.withDraft(workflow, draft);
  }
}
