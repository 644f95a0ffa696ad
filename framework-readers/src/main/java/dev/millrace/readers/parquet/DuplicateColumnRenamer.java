package dev.millrace.readers.parquet;

import dev.millrace.support.spark.PatchedFileBytesForSpark;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;

/**
 * Renames the columns of a footer that Spark would refuse the whole file for: one whose name
 * differs from an earlier one's only in letter case, and one called _metadata, as Spark's own
 * column is.
 */
final class DuplicateColumnRenamer {
  private final Iterator<SchemaElement> elements;
  private final List<List<String>> leafPaths = new ArrayList<>();
  private boolean found;

  private DuplicateColumnRenamer(Iterator<SchemaElement> elements) {
    this.elements = elements;
  }

  /** Says whether any column was renamed. */
  static boolean resolve(ParquetFooter footer) {
    DuplicateColumnRenamer clashes =
        new DuplicateColumnRenamer(footer.metadata().getSchemaIterator());
    clashes.visit(clashes.elements.next(), List.of());
    if (clashes.found) {
      footer.dropSparkSchema();
      for (RowGroup group : footer.metadata().getRow_groups()) {
        for (int leaf = 0; leaf < clashes.leafPaths.size(); leaf++) {
          group
              .getColumns()
              .get(leaf)
              .getMeta_data()
              .setPath_in_schema(clashes.leafPaths.get(leaf));
        }
      }
    }
    return clashes.found;
  }

  private void visit(SchemaElement parent, List<String> path) {
    Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    if (path.isEmpty()) {
      taken.add("_metadata");
    }
    for (int i = 1; i <= parent.getNum_children(); i++) {
      SchemaElement child = elements.next();
      if (!taken.add(child.getName())) {
        child.setName(
            path.isEmpty()
                ? PatchedFileBytesForSpark.alias(child.getName(), i)
                : child.getName() + "_" + i);
        found = true;
      }
      List<String> own = Stream.concat(path.stream(), Stream.of(child.getName())).toList();
      if (child.isSetType()) {
        leafPaths.add(own);
      } else {
        visit(child, own);
      }
    }
  }
}
