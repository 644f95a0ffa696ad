package dev.millrace.support;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.slf4j.LoggerFactory;

/**
 * The local file system without three habits of Hadoop's: checksum files beside the data, a process
 * started for each file's permissions, and a rename that falls back to copying.
 */
public class LocalFiles extends RawLocalFileSystem {
  @Override
  public String getScheme() {
    return "file";
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    return status(pathToFile(path).toPath(), makeQualified(path));
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    FileStatus folder = getFileStatus(path);
    if (!folder.isDirectory()) {
      return new FileStatus[] {folder};
    }
    String prefix = folder.getPath().toUri().getPath() + "/";
    List<FileStatus> found = new ArrayList<>();
    try (DirectoryStream<java.nio.file.Path> entries =
        Files.newDirectoryStream(pathToFile(path).toPath())) {
      for (java.nio.file.Path entry : entries) {
        try {
          found.add(status(entry, new Path(getScheme(), null, prefix + entry.getFileName())));
        } catch (FileNotFoundException e) {
          // The inherited logger has another type in Hadoop 3.3.
          LoggerFactory.getLogger(LocalFiles.class)
              .debug("{} went away while its folder was listed", entry);
        }
      }
    } catch (NoSuchFileException e) {
      throw new FileNotFoundException(path + " does not exist");
    }
    return found.toArray(FileStatus[]::new);
  }

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    try {
      Files.move(
          pathToFile(from).toPath(), pathToFile(to).toPath(), StandardCopyOption.ATOMIC_MOVE);
      return true;
    } catch (NoSuchFileException e) {
      return false;
    }
  }

  @Override
  public void setPermission(Path path, FsPermission permission) throws IOException {
    // A new folder keeps the bits that it inherits, such as set-group-ID.
    java.nio.file.Path file = pathToFile(path).toPath();
    var wanted = PosixFilePermissions.fromString(permission.toString().replaceAll("[tT]", "x"));
    var present = Files.getPosixFilePermissions(file);
    if (present.retainAll(wanted)) {
      Files.setPosixFilePermissions(file, present);
    }
  }

  /** Makes a closed file, or a folder's entries, survive a power cut. */
  protected static void sync(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(new File(path.toUri().getPath()).toPath())) {
      channel.force(true);
    }
  }

  private static FileStatus status(java.nio.file.Path file, Path path) throws IOException {
    try {
      BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
      long modified = attributes.lastModifiedTime().toMillis();
      return new FileStatus(
          attributes.size(), attributes.isDirectory(), 1, 32 << 20, modified, path);
    } catch (FileSystemException e) {
      // Nothing exists below a plain file, but that is not reported as a missing file.
      if (!(e instanceof NoSuchFileException) && !Files.isRegularFile(file.getParent())) {
        throw e;
      }
      throw new FileNotFoundException(path + " does not exist");
    }
  }
}
