package dev.millrace.support.records;

import static java.util.Objects.requireNonNull;

import dev.millrace.MillraceException;
import dev.millrace.spi.BadFileException;
import dev.millrace.spi.InputFile;
import dev.millrace.support.Storage;
import java.io.IOException;
import java.io.Serializable;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.CollectionAccumulator;
import org.jspecify.annotations.Nullable;

/** The splits that one Spark task reads, in order. */
record RecordTask(List<Part> parts) implements InputPartition {
  record Part(InputFile file, RecordFormat.Layout layout, RecordFormat.Split split, long limit)
      implements Serializable {}

  /** Reports each unread column as "file index:column". */
  record Factory(Storage storage, StructType schema, CollectionAccumulator<String> unread)
      implements PartitionReaderFactory {
    @Override
    public PartitionReader<InternalRow> createReader(InputPartition task) {
      return new Rows(this, ((RecordTask) task).parts().iterator());
    }
  }

  private static final class Rows implements PartitionReader<InternalRow> {
    private final Factory factory;
    private final Iterator<Part> parts;
    private final Set<String> reported = new HashSet<>();
    private @Nullable InputFile file;
    private @Nullable RecordRow row;
    private long left;

    Rows(Factory factory, Iterator<Part> parts) {
      this.factory = factory;
      this.parts = parts;
    }

    @Override
    public boolean next() throws IOException {
      while (row == null || !advance(row)) {
        close();
        if (!parts.hasNext()) {
          return false;
        }
        row = open(parts.next());
      }
      return true;
    }

    @Override
    public InternalRow get() {
      return requireNonNull(row);
    }

    @Override
    public void close() throws IOException {
      if (row != null) {
        for (String column : row.reader().unreadColumns()) {
          if (reported.add(column)) {
            factory.unread().add(requireNonNull(file).index() + ":" + column);
          }
        }
        row.reader().close();
        row = null;
      }
    }

    private boolean advance(RecordRow current) {
      try {
        return left-- > 0 && current.advance();
      } catch (IOException | RuntimeException e) {
        throw BadFileException.of(requireNonNull(file).uri(), e);
      }
    }

    private RecordRow open(Part part) {
      file = part.file();
      left = part.limit();
      StructType schema = factory.schema();
      try {
        RecordReader reader =
            part.layout().open(factory.storage(), part.file(), part.split(), schema);
        return new RecordRow(reader, part.file()::index, schema.size());
      } catch (MillraceException e) {
        // The settings are at fault, and the file must not be held for that.
        throw e;
      } catch (IOException | RuntimeException e) {
        throw BadFileException.of(part.file().uri(), e);
      }
    }
  }
}
