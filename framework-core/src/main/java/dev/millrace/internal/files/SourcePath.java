package dev.millrace.internal.files;

import dev.millrace.MillraceException;
import dev.millrace.spi.Variables;
import dev.millrace.support.Storage;
import dev.millrace.support.text.FailureMessages;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/**
 * A source's path, divided where it stops being fixed.
 *
 * @param base the file or folder before the first glob or variable
 * @param patterns the names below it, one for each level
 * @param written the folders that the source's own workflow writes, which no link may lead to
 */
public record SourcePath(
    Path base, List<String> patterns, List<WorkflowOutputFolders.Folder> written) {
  private static final Pattern GLOB = Pattern.compile("[*?\\[{]");
  private static final Pattern SPECIAL = Pattern.compile("[*?\\[\\]{},\\\\]");

  /** Fills in the variables, whose values match only themselves. */
  public static SourcePath of(String configured, Map<String, String> variables, Storage storage)
      throws IOException {
    return of(configured, variables, value -> SPECIAL.matcher(value).replaceAll("\\\\$0"), storage);
  }

  /** Lets each variable after the path's fixed start match any name. */
  public static SourcePath withAnyValues(
      String configured, Map<String, String> variables, Storage storage) throws IOException {
    return of(configured, variables, value -> "*", storage);
  }

  SourcePath withWritten(List<WorkflowOutputFolders.Folder> folders) {
    return new SourcePath(base, patterns, folders);
  }

  /** The folders that match all of the patterns. */
  public List<Path> folders(Storage storage) throws IOException {
    List<Path> level = List.of(base);
    for (String pattern : patterns) {
      List<Path> next = new ArrayList<>();
      for (Path folder : level) {
        List<FileStatus> children = storage.list(folder);
        Predicate<String> wanted = FileListing.matcher(pattern, children);
        children.stream()
            .filter(FileStatus::isDirectory)
            .map(FileStatus::getPath)
            .filter(child -> wanted.test(child.getName()))
            .forEach(next::add);
      }
      level = next;
    }
    return level;
  }

  private static SourcePath of(
      String configured,
      Map<String, String> variables,
      UnaryOperator<String> pattern,
      Storage storage)
      throws IOException {
    // With no fixed start, the ledger can only be relative to what the first variable gives.
    int head = configured.startsWith("{{") ? configured.indexOf("}}") + 2 : 0;
    String start = Variables.fillPath(configured.substring(0, head), variables, value -> value);
    String path = start + configured.substring(head);
    Matcher glob = GLOB.matcher(path);
    if (!glob.find(start.length())) {
      return new SourcePath(storage.qualify(path), List.of(), List.of());
    }
    int end = path.lastIndexOf('/', glob.start()) + 1;
    String rest = Variables.fillPath(path.substring(end), variables, pattern);
    return new SourcePath(
        storage.qualify(end == 0 ? "." : path.substring(0, end)),
        List.of(StringUtils.split(rest, '/')),
        List.of());
  }

  /** The folders that exist under a configured path, with any values of its variables. */
  public static List<URI> existing(String path, Map<String, String> variables, Storage storage) {
    try {
      return withAnyValues(path, variables, storage).folders(storage).stream()
          .map(Path::toUri)
          .toList();
    } catch (IOException e) {
      throw new MillraceException(
          "Cannot list %s (%s). Check path and its permissions."
              .formatted(path, FailureMessages.describe(e)),
          e);
    }
  }
}
