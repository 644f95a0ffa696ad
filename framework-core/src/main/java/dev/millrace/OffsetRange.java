package dev.millrace;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.Serializable;

/** The offsets of one partition from {@code from} up to, and not including, {@code until}. */
public record OffsetRange(@JsonProperty("from") long from, @JsonProperty("until") long until)
    implements Serializable {
  public long size() {
    return until - from;
  }

  /** The first and the last offset, as in "3 to 5". */
  @Override
  public String toString() {
    return size() == 1 ? Long.toString(from) : from + " to " + (until - 1);
  }
}
