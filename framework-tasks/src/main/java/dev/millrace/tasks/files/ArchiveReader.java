package dev.millrace.tasks.files;

import dev.millrace.MillraceException;
import dev.millrace.support.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.util.Locale;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import org.apache.commons.compress.archivers.ArchiveEntry;
import org.apache.commons.compress.archivers.ArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.io.FilenameUtils;
import org.apache.hadoop.fs.Path;

/** The files in a zip, tar or gzip file, which its name tells apart. */
record ArchiveReader(Storage storage, Path path) {
  private static final int BUFFER = 1 << 16;

  /** Takes one file, and reads it to its end. */
  interface Visitor {
    void visit(String name, InputStream content) throws IOException;
  }

  void forEach(Visitor visitor) throws IOException {
    String name = path.getName().toLowerCase(Locale.ROOT);
    if (name.endsWith(".zip")) {
      zip(visitor);
    } else if (name.matches(".*\\.(tar|tar\\.gz|tgz|gz)")) {
      try (InputStream stored = storage.open(path);
          InputStream in = name.endsWith("gz") ? new GZIPInputStream(stored, BUFFER) : stored) {
        if (name.matches(".*\\.(tar|tar\\.gz|tgz)")) {
          tar(new TarArchiveInputStream(in, "UTF-8"), visitor);
          // Only at its end does gzip check what it has given.
          in.transferTo(OutputStream.nullOutputStream());
        } else {
          visitor.visit(FilenameUtils.removeExtension(path.getName()), in);
        }
      }
    } else {
      throw new MillraceException(
          "%s does not end in .zip, .tar, .tar.gz, .tgz or .gz. Rename it."
              .formatted(Storage.display(path)));
    }
  }

  private static void tar(TarArchiveInputStream in, Visitor visitor) throws IOException {
    for (ArchiveEntry next = ((ArchiveInputStream<?>) in).getNextEntry();
        next != null;
        next = ((ArchiveInputStream<?>) in).getNextEntry()) {
      TarArchiveEntry entry = (TarArchiveEntry) next;
      if (entry.isSymbolicLink()
          || entry.isLink()
          || entry.isFIFO()
          || entry.isCharacterDevice()
          || entry.isBlockDevice()) {
        throw new MillraceException(
            "\"%s\" is a link or a device, which could lead out of target. Pack plain files."
                .formatted(entry.getName()));
      }
      if (!entry.isDirectory()) {
        visitor.visit(entry.getName(), in);
      }
    }
  }

  /** A zip file's list is at its end, so it must be local. */
  private void zip(Visitor visitor) throws IOException {
    java.nio.file.Path local =
        Storage.isLocal(path)
            ? java.nio.file.Path.of(path.toUri().getPath())
            : Files.createTempFile("millrace", ".zip");
    try {
      if (!Storage.isLocal(path)) {
        try (InputStream in = storage.open(path)) {
          Files.copy(in, local, StandardCopyOption.REPLACE_EXISTING);
        }
      }
      try (ZipFile zip = new ZipFile(local.toFile())) {
        for (ZipEntry entry :
            zip.stream()
                .filter(it -> !it.isDirectory() && !it.getName().startsWith("__MACOSX/"))
                .toList()) {
          try (CheckedInputStream in =
              new CheckedInputStream(zip.getInputStream(entry), new CRC32())) {
            visitor.visit(entry.getName().replace('\\', '/'), in);
            if (in.getChecksum().getValue() != entry.getCrc()) {
              throw new ZipException(entry.getName() + " is damaged");
            }
          }
        }
      }
    } finally {
      if (!Storage.isLocal(path)) {
        Files.delete(local);
      }
    }
  }
}
