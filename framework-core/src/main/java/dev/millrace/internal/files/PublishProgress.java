package dev.millrace.internal.files;

import dev.millrace.MillraceException;
import dev.millrace.spi.output.WritingRunIdentity;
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
record PublishProgress(
    PublishManifest manifest,
    List<PublishManifest.Move> published,
    List<PublishManifest.Move> staged,
    int gone) {
  static PublishProgress of(Storage storage, PublishManifest manifest) throws IOException {
    StagedFilePublisher publisher = new StagedFilePublisher(storage);
    List<PublishManifest.Move> published = new ArrayList<>();
    List<PublishManifest.Move> staged = new ArrayList<>();
    for (PublishManifest.Move move : manifest.adds()) {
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
    return new PublishProgress(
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
  Optional<PublishManifest> remainder(Storage storage, WritingRunIdentity writer) {
    OutputFolder target = new OutputFolder(storage, new Path(manifest.target()));
    try {
      if (!new StagedFilePublisher(storage).isPublished(manifest, manifest.begin())) {
        return Optional.empty();
      }
      FolderCommitMarker.Layout layout =
          target.latestMark(writer.workflow()).map(FolderCommitMarker::layout).orElse(null);
      PublishManifest marks =
          target
              .stage(manifest.name(), writer)
              .seal(List.of(), UnaryOperator.identity(), deletes(), layout);
      return Optional.of(
          new PublishManifest(
              marks.name(),
              marks.target(),
              marks.begin(),
              published,
              marks.deletes(),
              marks.done(),
              marks.oldMarks(),
              null));
    } catch (IOException e) {
      LoggerFactory.getLogger(PublishProgress.class)
          .warn("{} cannot be written, and is left as it is", manifest.target(), e);
      return Optional.empty();
    }
  }
}
