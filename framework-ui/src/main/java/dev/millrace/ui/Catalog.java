package dev.millrace.ui;

import dev.millrace.internal.Application;
import dev.millrace.internal.config.ConfigLoader;
import dev.millrace.internal.run.Workflow;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import org.jspecify.annotations.Nullable;

/** The workflows of a config folder, each loaded by itself, and again when a file changes. */
final class Catalog implements AutoCloseable {
  private final Application host;
  private final ConfigLoader loader;
  private final ExecutorService threads;
  private Map<String, Watched> workflows = Map.of();
  private @Nullable List<String> version;

  Catalog(Application host, ConfigLoader loader, ExecutorService threads) {
    this.host = host;
    this.loader = loader;
    this.threads = threads;
  }

  synchronized Collection<Watched> all() throws IOException {
    List<String> now = version();
    if (!now.equals(version)) {
      Collection<Watched> old = workflows.values();
      List<String> names =
          loader.folder().path().isPresent()
              ? loader.folder().workflows()
              : host.workflows().stream().map(Workflow::name).toList();
      Map<String, Watched> loaded = new LinkedHashMap<>();
      names.forEach(
          name ->
              loaded.put(name, new Watched(name, host, loader.again().withoutClasses(), threads)));
      workflows = loaded;
      version = now;
      threads.execute(() -> old.forEach(Watched::close));
    }
    return workflows.values();
  }

  Watched get(String name) throws IOException {
    return all().stream()
        .filter(it -> it.name().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new Refusal(
                    Refusal.NOT_FOUND, "There is no such workflow. Choose one from the overview."));
  }

  @Override
  public synchronized void close() {
    workflows.values().forEach(Watched::close);
  }

  private List<String> version() throws IOException {
    List<String> files = new ArrayList<>();
    if (loader.folder().path().isPresent()) {
      try (DirectoryStream<Path> all =
          Files.newDirectoryStream(loader.folder().path().get(), "*.conf")) {
        all.forEach(
            file ->
                files.add(
                    file + " " + file.toFile().length() + " " + file.toFile().lastModified()));
      }
    }
    Collections.sort(files);
    return files;
  }
}
