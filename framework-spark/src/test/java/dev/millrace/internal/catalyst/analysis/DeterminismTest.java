package dev.millrace.internal.catalyst.analysis;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.udf;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.spark.api.java.function.FilterFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.expressions.UserDefinedFunction;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeterminismTest {
  private static final UserDefinedFunction SAME =
      udf((UDF1<Long, Long>) id -> id, DataTypes.LongType);

  private final SparkSession spark =
      SparkSession.builder()
          .master("local[1]")
          .config("spark.ui.enabled", "false")
          .config("spark.driver.host", "127.0.0.1")
          .getOrCreate();

  /** A source may call functions of its own, such as a mask. */
  private final Dataset<Row> source =
      spark.range(4).select(col("id"), SAME.apply(col("id")).as("n"));

  @ParameterizedTest
  @CsvSource(
      delimiter = '@',
      textBlock =
          """
          select distinct id + 1 from s where n in (select id from s) order by 1 @ DETERMINISTIC
          with c as (select * from s) select * from c a join c b using (id) @ DETERMINISTIC
          select id, count(distinct n), sum(n), avg(n), max(n) from s group by id @ DETERMINISTIC
          select /*+ repartition(3) */ id from s union all values (1) @ DETERMINISTIC
          select rank() over (order by n), sum(n) over (order by id) from s @ DETERMINISTIC
          select max(n) over (partition by id), explode(array(id)) from s @ DETERMINISTIC
          select sum(double(n)) from s @ UNKNOWN
          select current_timestamp() from s @ UNKNOWN
          select * from s limit 2 @ ORDER_DEPENDENT
          select * from s tablesample (50 percent) @ ORDER_DEPENDENT
          select * from s where id in (select id from s limit 1) @ ORDER_DEPENDENT
          select first(n) from s group by id @ ORDER_DEPENDENT
          select collect_list(n) from s @ ORDER_DEPENDENT
          select row_number() over (order by n) from s @ ORDER_DEPENDENT
          select lag(id) over (order by n) from s @ ORDER_DEPENDENT
          select sum(n) over (order by n rows 1 preceding) from s @ ORDER_DEPENDENT
          select case when id > 1 then rand() end from s @ RANDOM
          with c as (select uuid() u from s) select length(u) from c @ RANDOM
          select monotonically_increasing_id() from s @ RANDOM
          """)
  void sqlIsJudgedByItsPlan(String sql, DatasetDeterminismLevel expected) {
    source.createOrReplaceTempView("s");

    assertThat(judge(spark.sql(sql))).isEqualTo(expected);
  }

  @Test
  void droppingDuplicatesDependsOnOrderOnlyIfItComparesSomeColumns() {
    assertThat(judge(source.dropDuplicates("id")))
        .isEqualTo(DatasetDeterminismLevel.ORDER_DEPENDENT);
    assertThat(judge(source.distinct())).isEqualTo(DatasetDeterminismLevel.DETERMINISTIC);
  }

  @Test
  void userCodeIsNotTakenToBeDeterministic() {
    assertThat(judge(source.select(SAME.apply(col("n")))))
        .isEqualTo(DatasetDeterminismLevel.UNKNOWN);
    assertThat(judge(source.filter((FilterFunction<Row>) row -> true)))
        .isEqualTo(DatasetDeterminismLevel.UNKNOWN);
    assertThat(judge(source.select(SAME.asNondeterministic().apply(col("n")))))
        .isEqualTo(DatasetDeterminismLevel.RANDOM);
  }

  private DatasetDeterminismLevel judge(Dataset<Row> rows) {
    return DatasetDeterminismLevel.of(rows, List.of(source));
  }
}
