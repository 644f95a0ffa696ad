package dev.millrace.internal.files;

import dev.millrace.spi.Variables;
import dev.millrace.support.LocalSymlinks;
import dev.millrace.support.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.Path;

/**
 * The folders that a workflow writes. Loading the config refuses a source whose path overlaps one
 * of them, but only a listing finds the symbolic links inside a source's folder.
 */
public final class WorkflowOutputFolders {
  private final Map<String, String> paths;

  /**
   * One folder.
   *
   * @param owner what writes it, as a message names that
   * @param real where its path leads once all links are followed
   */
  public record Folder(String owner, Path path, Path real) {}

  /** The configured paths, by what writes each. */
  WorkflowOutputFolders(Map<String, String> paths) {
    this.paths = paths;
  }

  /** Those that are on this machine, and whose variables are known. */
  List<Folder> resolve(Map<String, String> variables, Storage storage) throws IOException {
    List<Folder> folders = new ArrayList<>();
    for (Map.Entry<String, String> written : paths.entrySet()) {
      String configured = written.getValue();
      if (configured.isEmpty() || Variables.problem(configured, variables).isPresent()) {
        continue;
      }
      String filled = Variables.fillPath(configured, variables, value -> value);
      String scheme = new Path(filled).toUri().getScheme();
      if (scheme == null || scheme.equals("file")) {
        Path path = storage.qualify(filled);
        folders.add(new Folder(written.getKey(), path, LocalSymlinks.realPath(path)));
      }
    }
    return folders;
  }
}
