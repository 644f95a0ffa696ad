package dev.millrace.internal.config;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.commons.io.FilenameUtils;

/** Refuses folders that overlap, where one part of a workflow would read or delete another's. */
final class FolderClaims {
  private enum Use {
    READ_NEW,
    READ_ALL,
    REJECTS,
    OUTPUT
  }

  private record Claim(String owner, Use use, String folder) {}

  private final List<Claim> claims = new ArrayList<>();

  void source(Block block, SourceConfig source) {
    Use use = source.files().incremental() ? Use.READ_NEW : Use.READ_ALL;
    claim(block, "source \"" + source.name() + "\"", use, source.files().path());
    rejects(block, source.name(), source.validation());
  }

  void rejects(Block block, String dataset, ValidationConfig validation) {
    validation
        .rejectsPath()
        .ifPresent(path -> claim(block, "the rejects of \"" + dataset + "\"", Use.REJECTS, path));
  }

  void output(Block block, OutputConfig output) {
    claim(block, "output \"" + output.name() + "\"", Use.OUTPUT, output.path());
  }

  private void claim(Block block, String owner, Use use, String path) {
    if (path.isEmpty()) {
      return;
    }
    Claim claim = new Claim(owner, use, normal(path));
    for (Claim other : claims) {
      if (conflict(claim, other) || conflict(other, claim)) {
        block.refuse(
            "the paths of %s and %s overlap, so one would read or delete the other's files. Give each a folder of its own"
                .formatted(owner, other.owner()));
      }
    }
    claims.add(claim);
  }

  private static boolean conflict(Claim outer, Claim inner) {
    if (!inner.folder().startsWith(outer.folder())) {
      return false;
    }
    Set<Use> uses = EnumSet.of(outer.use(), inner.use());
    boolean same = outer.folder().equals(inner.folder());
    boolean harmless =
        Set.of(Use.READ_NEW, Use.READ_ALL).containsAll(uses)
            || uses.equals(Set.of(Use.REJECTS))
            // A workflow may read all that it has published so far.
            || (same && uses.equals(Set.of(Use.READ_ALL, Use.OUTPUT)));
    return !harmless;
  }

  private static String normal(String path) {
    String local = path.replaceAll("^file:(//)?", "");
    String absolute =
        local.matches("(/|[\\w+.-]+:/).*") ? local : System.getProperty("user.dir") + "/" + local;
    return requireNonNullElse(FilenameUtils.normalize(absolute + "/", true), absolute);
  }
}
