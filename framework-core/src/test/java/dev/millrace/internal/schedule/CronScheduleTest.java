package dev.millrace.internal.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CronScheduleTest {
  private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

  @Test
  void hourThatIsSkippedFiresWhenTheClocksChange() {
    assertThat(ticks("30 2 * * *", "2024-03-30T00:00Z", 3))
        .containsExactly(
            "2024-03-30T02:30+01:00", "2024-03-31T03:00+02:00", "2024-04-01T02:30+02:00");
  }

  @Test
  void hourThatIsRepeatedFiresOnce() {
    assertThat(ticks("30 2 * * *", "2024-10-26T12:00Z", 2))
        .containsExactly("2024-10-27T02:30+02:00", "2024-10-28T02:30+01:00");
    assertThat(ticks("30 2 * * *", "2024-10-27T01:10Z", 1))
        .containsExactly("2024-10-28T02:30+01:00");
  }

  @Test
  void lineForEveryHourFollowsRealTime() {
    assertThat(ticks("0,30 * * * *", "2024-10-27T00:00Z", 4))
        .containsExactly(
            "2024-10-27T02:30+02:00",
            "2024-10-27T02:00+01:00",
            "2024-10-27T02:30+01:00",
            "2024-10-27T03:00+01:00");
    assertThat(ticks("30 * * * *", "2024-03-31T00:00Z", 2))
        .containsExactly("2024-03-31T01:30+01:00", "2024-03-31T03:30+02:00");
  }

  @Test
  void weekdaysAndMonthsMayBeNamed() {
    assertThat(ticks("0 6 * JUN mon-fri", "2024-01-01T00:00Z", 1))
        .containsExactly("2024-06-03T06:00+02:00");
  }

  @Test
  void missedTicksCollapseIntoTheLatest() {
    Schedule schedule = new CronSchedule("0 2 * * *", ZoneOffset.UTC);

    assertThat(
            schedule.latest(
                Instant.parse("2020-01-01T02:00:00Z"), Instant.parse("2024-05-05T01:00:00Z")))
        .isEqualTo("2024-05-04T02:00:00Z");
  }

  @ParameterizedTest
  @ValueSource(strings = {"0 0 2 * * *", "61 * * * *", "0 0 30 2 *", "daily"})
  void lineThatIsWrongOrNeverFiresIsRefused(String line) {
    assertThatThrownBy(() -> new CronSchedule(line, BERLIN))
        .isInstanceOf(IllegalArgumentException.class);
  }

  private static List<String> ticks(String line, String from, int count) {
    Schedule schedule = new CronSchedule(line, BERLIN);
    return Stream.iterate(schedule.after(OffsetDateTime.parse(from).toInstant()), schedule::after)
        .limit(count)
        .map(tick -> tick.atZone(BERLIN).toOffsetDateTime().toString())
        .toList();
  }
}
