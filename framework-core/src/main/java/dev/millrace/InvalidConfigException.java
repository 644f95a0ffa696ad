package dev.millrace;

import java.util.List;

/** The config or the arguments are wrong. Nothing was run. */
public final class InvalidConfigException extends MillraceException {
  private final List<String> problems;

  /** Reports all problems together, one to a line. */
  public InvalidConfigException(List<String> problems) {
    super(String.join("\n", problems));
    this.problems = List.copyOf(problems);
  }

  /** Reports one problem. */
  public InvalidConfigException(String problem) {
    this(List.of(problem));
  }

  /** Each problem, with its file and line where it has one. */
  public List<String> problems() {
    return problems;
  }
}
