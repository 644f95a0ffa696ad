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
import java.util.function.UnaryOperator;
import org.apache.hadoop.fs.Path;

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
    if (publisher.isPublished(manifest, manifest.done())) {
      throw new MillraceException(
          "\"%s\" is published, so it has nothing to divert.".formatted(manifest.name()));
    }
    List<Manifest.Move> published = new ArrayList<>();
    List<Manifest.Move> staged = new ArrayList<>();
    for (Manifest.Move move : manifest.adds()) {
      if (publisher.isPublished(manifest, move)) {
        published.add(move);
      } else if (storage.stat(manifest.resolve(move.from())).isPresent()) {
        staged.add(move);
      }
    }
    return new Stuck(
        manifest, published, staged, manifest.adds().size() - published.size() - staged.size());
  }

  /**
   * What must still be done in the folder once the staged files are given up. A run that has begun
   * there needs its done mark, or readers would wait for ever; and it replaces the old files only
   * if some of its own are in place.
   */
  Optional<Manifest> remainder(Storage storage, Stamp stamp) throws IOException {
    if (!new Publisher(storage).isPublished(manifest, manifest.begin())) {
      return Optional.empty();
    }
    Target target = new Target(storage, new Path(manifest.target()));
    Mark.Layout layout = target.latestMark(stamp.workflow()).map(Mark::layout).orElse(null);
    List<String> deletes = published.isEmpty() ? List.of() : manifest.deletes();
    return Optional.of(
        target
            .stage(manifest.name(), stamp)
            .seal(List.of(), UnaryOperator.identity(), deletes, layout));
  }
}
