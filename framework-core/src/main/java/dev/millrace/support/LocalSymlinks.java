package dev.millrace.support;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/** Symbolic links on the local file system. A path on any other file system has none. */
public final class LocalSymlinks {
  /** As many links in a row as Linux follows. More than that is taken for a loop. */
  private static final int MAX_LINKS = 40;

  /** A listed link. It has the size, time and kind of its target. */
  public static final class Link extends FileStatus {
    private final boolean broken;

    Link(FileStatus target, boolean broken) throws IOException {
      super(target);
      this.broken = broken;
    }

    /** Whether it leads to no file or folder. */
    public boolean isBroken() {
      return broken;
    }
  }

  private LocalSymlinks() {}

  /** What {@link Storage#list} gives, and the broken links too. */
  public static List<FileStatus> list(Storage storage, Path folder) throws IOException {
    try {
      return storage.of(folder) instanceof PlainLocalFileSystem local
          ? local.listWithBrokenLinks(folder)
          : storage.list(folder);
    } catch (FileNotFoundException e) {
      return List.of();
    }
  }

  /** Where a qualified path leads once all links are followed. Nothing needs to exist there. */
  public static Path realPath(Path path) throws IOException {
    return Storage.isLocal(path) ? new Path("file", null, realPath(path.toUri().getPath())) : path;
  }

  /** The same for an absolute path on this machine. */
  public static String realPath(String absolute) throws IOException {
    java.nio.file.Path path = java.nio.file.Path.of(absolute);
    for (int links = 0; links < MAX_LINKS; links++) {
      java.nio.file.Path existing = path;
      java.nio.file.Path rest = java.nio.file.Path.of("");
      while (!Files.exists(existing, LinkOption.NOFOLLOW_LINKS) && existing.getParent() != null) {
        rest = existing.getFileName().resolve(rest);
        existing = existing.getParent();
      }
      if (Files.exists(existing)) {
        return existing.toRealPath().resolve(rest).normalize().toString();
      }
      path = existing.resolveSibling(Files.readSymbolicLink(existing)).resolve(rest);
    }
    return absolute;
  }
}
