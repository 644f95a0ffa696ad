package dev.millrace.validation;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.ZoneOffset;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnTypeInferrerTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '@',
      value = {
        "1| -20 |0 @ bigint",
        "20240131 @ bigint",
        "1|02134 @ string",
        "+441234 @ string",
        "00.5 @ string",
        "12E3 @ string",
        "1,2|3 @ string",
        "192.168.100.200 @ string",
        "1 234 @ string",
        "1|0.5 @ decimal(38,6)",
        "0.123456789 @ decimal(38,9)",
        "9223372036854775808 @ decimal(38,0)",
        "12345678901234567890123456789012345.5 @ decimal(38,3)",
        "123456789012345678901234567890123456789 @ string",
        "1234567890123456789012345678901234567|0.25 @ string",
        "1.5e-30|2 @ double",
        "1.5e-30|9007199254740993 @ string",
        "true|FALSE @ boolean",
        "y|n @ string",
        "2024-01-31|31 Jan 2024|03/04/2024 @ date",
        "2024-01-31|2024-01-31 00:00:00 @ timestamp",
        "2024-01-31|5 @ string",
        "2024-02-30 @ string",
        "' ' @ string"
      })
  void columnGetsATypeThatLosesNothingInWhateverPartsItIsSeen(String values, String type) {
    ColumnTypeInferrer.Judge judge = new ColumnTypeInferrer.Judge(TextStyle.in(ZoneOffset.UTC));
    ColumnTypeInferrer whole = new ColumnTypeInferrer();
    ColumnTypeInferrer parts = new ColumnTypeInferrer();
    for (String value : values.split("\\|", -1)) {
      whole.add(value, judge);
      ColumnTypeInferrer part = new ColumnTypeInferrer();
      part.add(value, judge);
      parts.addAll(part);
    }

    assertThat(whole.type().catalogString()).isEqualTo(type);
    assertThat(parts.type()).isEqualTo(whole.type());
  }
}
