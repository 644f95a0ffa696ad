package dev.millrace.readers.yaml;

/** Gathers what is said about the lines of one file. */
public interface YamlProblems {
  void refuse(int line, String what);

  /** What does not keep the file from being used. */
  default void note(int line, String what) {}
}
