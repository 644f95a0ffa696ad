package dev.millrace.spi;

/** Keeps records that are too large for the state record itself. They never change. */
public interface StateFileStore {
  /**
   * Stores a record, and returns its name. It is deleted once no position names it.
   *
   * @param epoch that of the lease under which it is written
   * @param kind a word for its file's name
   */
  String write(long epoch, String kind, Object record);

  /** Reads a record. One that is missing is an error. */
  <T> T read(String name, Class<T> type);
}
