package dev.millrace.tasks.files;

import java.util.Optional;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Your own code around each file that the task {@code copy} takes. */
public interface CopyHook {
  /**
   * As {@code beforeCopy}: gives the file to read in its place, or none to leave it for a later
   * run.
   */
  default Optional<Path> before(FileSystem files, Path source) throws Exception {
    return Optional.of(source);
  }

  /**
   * As {@code afterCopy}: says whether the copy is to be published. If not, the task fails.
   *
   * @param digest that of the source's bytes, in hexadecimal; empty unless the task sets {@code
   *     digest}
   */
  default boolean after(FileSystem files, Path staged, Path source, String digest)
      throws Exception {
    return true;
  }
}
