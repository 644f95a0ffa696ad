package dev.millrace.spi.output;

import java.net.URI;
import java.util.List;

/**
 * The files that one commit adds to a folder and deletes from it, by their paths below the folder.
 */
public record CommitFileChanges(URI folder, List<String> added, List<String> deleted) {}
