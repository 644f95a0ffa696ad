package dev.millrace.spi.output;

/**
 * Who is writing: the names and numbers that go into staging folders and markers.
 *
 * @param sequence the number that the run's decision will take
 */
public record WritingRunIdentity(
    String workflow, String stateId, long epoch, long sequence, long run) {

  /** The marker of a run that has so many rows. */
  public CommitMarker marker(long rows) {
    return new CommitMarker(stateId, sequence, run, rows);
  }
}
