package dev.millrace.writers.parquet;

import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.parquet.hadoop.ParquetOutputFormat;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.OutputWriter;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Map;

/** Spark's Parquet: the same files, written faster. */
public final class ParquetFiles extends ParquetFileFormat {
  @Override
  public OutputWriterFactory prepareWrite(
      SparkSession spark, Job job, Map<String, String> options, StructType schema) {
    OutputWriterFactory sparks = super.prepareWrite(spark, job, options, schema);
    ParquetOutputFormat.setWriteSupportClass(job, FlatRows.class);
    return new Factory(sparks);
  }

  private static final class Factory extends OutputWriterFactory {
    private final OutputWriterFactory sparks;

    Factory(OutputWriterFactory sparks) {
      this.sparks = sparks;
    }

    @Override
    public String getFileExtension(TaskAttemptContext context) {
      return sparks.getFileExtension(context);
    }

    @Override
    public OutputWriter newInstance(String path, StructType schema, TaskAttemptContext context) {
      return new BatchedWriter(sparks.newInstance(path, schema, context), schema.size());
    }
  }
}
