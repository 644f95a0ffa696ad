package dev.millrace.internal.admin;

import dev.millrace.MillraceException;
import dev.millrace.internal.files.Manifest;
import dev.millrace.internal.files.Mark;
import dev.millrace.internal.files.Publisher;
import dev.millrace.internal.files.Stamp;
import dev.millrace.internal.files.Target;
import dev.millrace.support.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.commons.io.FilenameUtils;
import org.apache.hadoop.fs.Path;
import org.slf4j.LoggerFactory;

/**
 * How far the publishing of one manifest has come.
 *
 * @param published the files that are in place
 * @param staged the files that are still in staging
 * @param gone how many files are in neither place
 */
record Stuck(
    Manifest manifest, List<Manifest.Move> published, List<Manifest.Move> staged, int gone) {
  static Stuck of(Storage storage, Manifest manifest) throws IOException {
    Publisher publisher = new Publisher(storage);
    List<Manifest.Move> published = new ArrayList<>();
    List<Manifest.Move> staged = new ArrayList<>();
    for (Manifest.Move move : manifest.adds()) {
      if (publisher.isPublished(manifest, move)) {
        published.add(move);
      } else if (storage.stat(manifest.resolve(move.from())).isPresent()) {
        staged.add(move);
      }
    }
    if (published.size() == manifest.adds().size()) {
      throw new MillraceException(
          "All rows of \"%s\" are published, so there are none to divert. Make %s writable, and run the workflow."
              .formatted(manifest.name(), Storage.display(new Path(manifest.target()))));
    }
    return new Stuck(
        manifest, published, staged, manifest.adds().size() - published.size() - staged.size());
  }

  /** The old files that go: those in folders into which some of the run's own have come. */
  List<String> deletes() {
    Set<String> folders =
        published.stream()
            .map(move -> FilenameUtils.getPath(move.to()))
            .collect(Collectors.toSet());
    return manifest.deletes().stream()
        .filter(file -> folders.contains(FilenameUtils.getPath(file)))
        .toList();
  }

  /**
   * What must still be done in the folder once the staged files are given up. A run that has begun
   * there needs its done mark, or readers would wait for ever.
   */
  Optional<Manifest> remainder(Storage storage, Stamp stamp) {
    Target target = new Target(storage, new Path(manifest.target()));
    try {
      if (!new Publisher(storage).isPublished(manifest, manifest.begin())) {
        return Optional.empty();
      }
      Mark.Layout layout = target.latestMark(stamp.workflow()).map(Mark::layout).orElse(null);
      Manifest marks =
          target
              .stage(manifest.name(), stamp)
              .seal(List.of(), UnaryOperator.identity(), deletes(), layout);
      return Optional.of(
          new Manifest(
              marks.name(),
              marks.target(),
              marks.begin(),
              published,
              marks.deletes(),
              marks.done(),
              marks.oldMarks(),
              null));
    } catch (IOException e) {
      LoggerFactory.getLogger(Stuck.class)
          .warn("{} cannot be written, and is left as it is", manifest.target(), e);
      return Optional.empty();
    }
  }
}
