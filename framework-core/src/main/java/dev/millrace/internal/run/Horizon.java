package dev.millrace.internal.run;

import dev.millrace.internal.files.FileEntry;
import dev.millrace.internal.files.FileSource;
import dev.millrace.internal.offsets.OffsetSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What the sources held at a tick's first look. The tick's runs take nothing beyond it, so they
 * come to an end however fast more arrives.
 */
final class Horizon {
  private final Map<String, Set<String>> files = new HashMap<>();
  private final Map<String, Map<Integer, Long>> ends = new HashMap<>();

  FileSource.Offer within(FileSource source, FileSource.Offer offer) {
    List<FileEntry> unread = offer.unread().files();
    Set<String> first =
        files.computeIfAbsent(
            source.name(),
            name -> unread.stream().map(FileEntry::name).collect(Collectors.toSet()));
    return offer.with(
        unread.stream().filter(file -> first.contains(file.name())).toList(), offer.touched());
  }

  Map<Integer, Long> ends(OffsetSource source) {
    return ends.computeIfAbsent(source.name(), name -> new HashMap<>());
  }
}
