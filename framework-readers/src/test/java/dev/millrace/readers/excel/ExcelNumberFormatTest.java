package dev.millrace.readers.excel;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExcelNumberFormatTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "[$-C0A]d\\ \"de\"\\ mmmm;@",
        "[$-FC19]dd\\ mmmm\\ yyyy\\ \\г\\.",
        "yyyy\"년\"\\ m\"월\"",
        "[$-411]ge.m.d",
        "yyyy\\-mm\\-dd\\Thh:mm:ss.000\\Z",
        "[$-x-sysdate]dddd",
        "B2dd/mm/yyyy",
        "TT.MM.JJJJ",
        "ว/ด/ปปปป",
        "[Red]mmm",
        "yyyy年m月d日"
      })
  void dateInAnyLanguage(String code) {
    assertThat(ExcelNumberFormat.of(164, code)).isEqualTo(ExcelNumberFormat.DATE);
  }

  @ParameterizedTest
  @ValueSource(strings = {"h:mm AM/PM", "mm:ss.0", "h\"時\"mm\"分\"", "[$-F400]h:mm:ss"})
  void timeOfDay(String code) {
    assertThat(ExcelNumberFormat.of(164, code)).isEqualTo(ExcelNumberFormat.TIME);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "General",
        "G/標準",
        "General\" days\"",
        "0.00E+00",
        "#,##0 USD",
        "0\\d",
        "[Red]0;[Magenta]0",
        "_-* #,##0\\ [$€-407]",
        "\"yes\";;\"no\"",
        "BOOLEAN",
        "@",
        "",
        "[",
        "\""
      })
  void numberWhateverLettersItsTextHas(String code) {
    assertThat(ExcelNumberFormat.of(164, code)).isEqualTo(ExcelNumberFormat.NUMBER);
  }
}
