package dev.millrace.internal.files;

import java.util.List;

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
    List<FileEntry> archived) {}
