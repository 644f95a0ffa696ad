package dev.millrace.ui;

import dev.millrace.operations.ConfigSource;
import dev.millrace.operations.Operations;
import dev.millrace.operations.WorkflowOperations;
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
final class ReloadingWorkflowConfigCache implements AutoCloseable {
  private final Operations host;
  private final ConfigSource loader;
  private final ExecutorService threads;
  private Map<String, WorkflowUiModel> workflows = Map.of();
  private @Nullable List<String> version;

  ReloadingWorkflowConfigCache(Operations host, ConfigSource loader, ExecutorService threads) {
    this.host = host;
    this.loader = loader;
    this.threads = threads;
  }

  synchronized Collection<WorkflowUiModel> all() throws IOException {
    List<String> now = version();
    if (!now.equals(version)) {
      Collection<WorkflowUiModel> old = workflows.values();
      List<String> names =
          loader.folder().isPresent()
              ? loader.workflows()
              : host.workflows().stream().map(WorkflowOperations::name).toList();
      Map<String, WorkflowUiModel> loaded = new LinkedHashMap<>();
      names.forEach(
          name ->
              loaded.put(name, new WorkflowUiModel(name, host, loader.withoutClasses(), threads)));
      workflows = loaded;
      version = now;
      threads.execute(() -> old.forEach(WorkflowUiModel::close));
    }
    return workflows.values();
  }

  WorkflowUiModel get(String name) throws IOException {
    return all().stream()
        .filter(it -> it.name().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new HttpException(
                    HttpException.NOT_FOUND,
                    "There is no such workflow. Choose one from the overview."));
  }

  @Override
  public synchronized void close() {
    workflows.values().forEach(WorkflowUiModel::close);
  }

  private List<String> version() throws IOException {
    List<String> files = new ArrayList<>();
    if (loader.folder().isPresent()) {
      try (DirectoryStream<Path> all = Files.newDirectoryStream(loader.folder().get(), "*.conf")) {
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
