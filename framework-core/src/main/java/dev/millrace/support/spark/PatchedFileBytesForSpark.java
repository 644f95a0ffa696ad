package dev.millrace.support.spark;

import java.io.IOException;
import java.io.Serializable;
import org.apache.hadoop.fs.FSDataInputStream;

/** Shows Spark other bytes than a file has, so that it can read a file which it would refuse. */
public interface PatchedFileBytesForSpark extends Serializable {
  /**
   * A name under which to show a column whose own name Spark refuses. The source gets the own name.
   */
  static String alias(String name, int position) {
    return "__millrace_" + position + "_" + name;
  }

  /** The name that a column has in the file. */
  static String ownName(String shown) {
    return shown.replaceFirst("^__millrace_[0-9]+_", "");
  }

  /** How much longer than the file the view is. */
  long extraBytes();

  /** The view of an open file of this size. Closing the view closes the file. */
  FSDataInputStream open(FSDataInputStream file, long size) throws IOException;
}
