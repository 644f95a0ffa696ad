package dev.millrace.internal.files;

import dev.millrace.support.Storage;
import java.io.IOException;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * Carries out a manifest. It may be repeated after a crash at any point, and by two drivers at
 * once. It never lists, and never deletes or renames a folder.
 */
public final class StagedFilePublisher {
  private final Storage storage;

  public StagedFilePublisher(Storage storage) {
    this.storage = storage;
  }

  public void publish(PublishManifest manifest) throws IOException {
    if (!isPublished(manifest, manifest.done())) {
      move(manifest, manifest.begin());
      Set<Path> changed = new HashSet<>();
      for (PublishManifest.Move add : manifest.adds()) {
        move(manifest, add);
        changed.add(manifest.resolve(add.to()).getParent());
      }
      for (String file : manifest.deletes()) {
        if (delete(manifest.resolve(file))) {
          changed.add(manifest.resolve(file).getParent());
        }
      }
      for (Path folder : changed) {
        storage.sync(folder);
      }
      move(manifest, manifest.done());
      storage.sync(manifest.resolve(OutputFolder.MARKS));
    }
    for (String mark : manifest.oldMarks()) {
      delete(manifest.resolve(mark));
    }
  }

  /** Whether the file is in its place, whole. */
  public boolean isPublished(PublishManifest manifest, PublishManifest.Move move)
      throws IOException {
    return storage
        .stat(manifest.resolve(move.to()))
        .filter(file -> file.isFile() && file.getLen() == move.length())
        .isPresent();
  }

  private void move(PublishManifest manifest, PublishManifest.Move move) throws IOException {
    Path from = manifest.resolve(move.from());
    Path to = manifest.resolve(move.to());
    FileSystem files = storage.of(to);
    Optional<FileStatus> there = storage.stat(to);
    if (there.filter(file -> file.isFile() && file.getLen() == move.length()).isPresent()) {
      return;
    }
    if (there.isPresent() && storage.stat(from).isPresent()) {
      // Where a rename is a copy, a crash can leave a part of the file.
      files.delete(to, false);
    }
    files.mkdirs(to.getParent());
    try {
      files.rename(from, to);
    } catch (IOException e) {
      if (!isPublished(manifest, move)) {
        throw e;
      }
    }
    if (!isPublished(manifest, move)) {
      throw new IOException(
          storage.stat(from).isPresent()
              ? "cannot move a file to " + Storage.display(to)
              : "the staged file for " + Storage.display(to) + " is gone");
    }
  }

  private boolean delete(Path file) throws IOException {
    if (storage.of(file).delete(file, false)) {
      return true;
    }
    if (storage.stat(file).isPresent()) {
      throw new IOException("cannot delete " + Storage.display(file));
    }
    return false;
  }
}
