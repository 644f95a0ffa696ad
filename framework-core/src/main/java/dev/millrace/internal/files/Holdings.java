package dev.millrace.internal.files;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * All that a source which reads by partitions has, against what it has read.
 *
 * @param listed the files that are there
 * @param whole those of them that can be read
 * @param replaced files that were read, and that an upstream workflow has since replaced
 * @param removed files that were read, and that someone has taken away
 * @param archived files whose partition was already gone at an earlier look
 */
public record Holdings(
    List<FileEntry> listed,
    List<FileEntry> whole,
    List<FileEntry> replaced,
    List<FileEntry> removed,
    List<FileEntry> archived) {
  static Holdings of(
      List<FileEntry> listed, FileSource.Offer offer, Ledger ledger, Replacements replacements) {
    Set<FileEntry> offered =
        Stream.concat(offer.unread().files().stream(), offer.touched().stream())
            .map(file -> file.withHash(null))
            .collect(Collectors.toSet());
    Set<String> names = listed.stream().map(FileEntry::name).collect(Collectors.toSet());
    Redos redos = new Redos(listed.stream());
    Holdings holdings =
        new Holdings(
            listed,
            listed.stream().filter(file -> !ledger.lacks(file) || offered.contains(file)).toList(),
            new ArrayList<>(),
            new ArrayList<>(),
            new ArrayList<>());
    for (Ledger.Entry entry : ledger.entries()) {
      FileEntry file = entry.file();
      if (!names.contains(file.name()) && !file.equals(file.removed())) {
        boolean archived = file.equals(file.archived());
        boolean replaced =
            redos.replaced(file)
                || replacements.wasEmptied(file)
                || (!archived && replacements.wasReplaced(file));
        (replaced ? holdings.replaced : archived ? holdings.archived : holdings.removed).add(file);
      }
    }
    return holdings;
  }
}
