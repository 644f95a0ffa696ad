package dev.millrace.internal.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.millrace.support.Storage;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.AccessDeniedException;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.AccessControlException;

/**
 * Tells by their names which files a Spark job has written and not committed. Spark's streaming
 * file sink and Databricks write files in place, so a failed task leaves a file whose rows its
 * retry writes again.
 */
final class UncommittedFileFilter {
  static final Predicate<String> NONE = name -> false;

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern BATCH = Pattern.compile("([0-9]{1,18})(\\.compact)?");
  private static final Pattern STREAM_FILE =
      Pattern.compile("part-[0-9]{5}-\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
  private static final Pattern JOB_FILE = Pattern.compile("part-[0-9]+-tid-([0-9]+)-");

  private UncommittedFileFilter() {}

  /** Those of the stream whose log is in this folder. Files of other writers are not judged. */
  static Predicate<String> ofStream(Storage storage, Path folder) throws IOException {
    NavigableMap<Long, Path> batches = new TreeMap<>();
    long lastCompacted = 0;
    for (FileStatus file : storage.list(new Path(folder, MetadataFileNames.STREAM_LOG))) {
      Matcher name = BATCH.matcher(file.getPath().getName());
      if (name.matches()) {
        long batch = Long.parseLong(name.group(1));
        batches.put(batch, file.getPath());
        lastCompacted = name.group(2) == null ? lastCompacted : Math.max(lastCompacted, batch);
      }
    }
    // The log has absolute paths, and the folder may have been moved. The start of a name is
    // unique.
    Set<String> committed = new HashSet<>();
    for (Path batch : batches.tailMap(lastCompacted).values()) {
      try (BufferedReader in =
          new BufferedReader(new InputStreamReader(storage.open(batch), UTF_8))) {
        for (String line = in.readLine(); line != null; line = in.readLine()) {
          STREAM_FILE.matcher(line).results().forEach(name -> committed.add(name.group()));
        }
      }
    }
    return name -> {
      Matcher start = STREAM_FILE.matcher(name);
      return start.lookingAt() && !committed.contains(start.group());
    };
  }

  /** Those of a stream that this folder is a partition of. */
  static Predicate<String> ofStreamAbove(Storage storage, Path folder) throws IOException {
    try {
      for (Path at = folder; at.getName().contains("="); at = at.getParent()) {
        if (storage.stat(new Path(at.getParent(), MetadataFileNames.STREAM_LOG)).isPresent()) {
          return ofStream(storage, at.getParent());
        }
      }
      return NONE;
    } catch (AccessDeniedException | AccessControlException e) {
      // A source needs no rights to the folders above its own.
      return NONE;
    }
  }

  /** Among one folder's files, those of a Databricks job that has not ended or was overwritten. */
  static Predicate<String> ofJobs(Storage storage, List<FileStatus> files) throws IOException {
    Set<String> started = new HashSet<>();
    Set<String> ended = new HashSet<>();
    Set<String> removed = new HashSet<>();
    boolean hasJobFiles = files.stream().anyMatch(it -> it.getPath().getName().contains("-tid-"));
    for (FileStatus file : hasJobFiles ? files : List.<FileStatus>of()) {
      String name = file.getPath().getName();
      if (name.startsWith(MetadataFileNames.JOB_STARTED)) {
        started.add(name.substring(MetadataFileNames.JOB_STARTED.length()));
      } else if (name.startsWith(MetadataFileNames.JOB_COMMITTED) && file.isFile()) {
        ended.add(name.substring(MetadataFileNames.JOB_COMMITTED.length()));
        try (InputStream in = storage.open(file.getPath())) {
          JSON.readTree(in).path("removed").forEach(old -> removed.add(old.asText()));
        }
      }
    }
    started.removeAll(ended);
    if (started.isEmpty() && removed.isEmpty()) {
      return NONE;
    }
    return name -> {
      Matcher job = JOB_FILE.matcher(name);
      return removed.contains(name) || (job.lookingAt() && started.contains(job.group(1)));
    };
  }
}
