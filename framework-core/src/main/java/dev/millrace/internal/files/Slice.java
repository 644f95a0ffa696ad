package dev.millrace.internal.files;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.millrace.spi.InputFile;
import dev.millrace.support.Storage;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.fs.Path;

/**
 * The exact files that one run reads from one source.
 *
 * @param folder what their names are relative to
 */
public record Slice(
    @JsonProperty("folder") URI folder, @JsonProperty("files") List<FileEntry> files) {

  /** The files as a reader gets them. */
  public List<InputFile> inputs() {
    List<InputFile> inputs = new ArrayList<>();
    for (FileEntry file : files) {
      Set<String> columns = Set.copyOf(file.folderValues().keySet());
      inputs.add(new InputFile(inputs.size(), path(file).toUri(), file.size(), columns));
    }
    return inputs;
  }

  public Path path(FileEntry file) {
    return Storage.child(new Path(folder), file.name());
  }

  public Slice with(List<FileEntry> others) {
    return new Slice(folder, others);
  }
}
