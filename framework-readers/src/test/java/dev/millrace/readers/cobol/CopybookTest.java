package dev.millrace.readers.cobol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CopybookTest {
  /** An entry's words, and the size that it has on a mainframe. */
  private record Written(List<String> entries, int size) {}

  @ParameterizedTest
  @CsvSource(
      delimiter = '@',
      value = {
        "05 A PIC S9(4) COMP SYNC. @ SYNC is not supported",
        "05 A PIC N(4). @ PICTURE N(4) is not supported",
        "05 A PIC ZZZ9,99. @ decimal comma",
        "05 A PIC Z.ZZ9,999. @ decimal comma",
        "05 A POINTER. @ POINTER is not supported",
        "66 A RENAMES Z. @ level 66 is not supported",
        "COPY OTHER. @ expected a level number",
        "05 A PIC X 05 B PIC X. @ has no full stop",
        "05 A PIC X VALUE 'a' 05 B PIC X. @ has no full stop",
        "05 A REDEFINES Y PIC X. @ Y is not the item just before",
        "05 A PIC X OCCURS 1 TO 2 DEPENDING ON Z. @ a whole number Z",
        "05 A PIC X COMP-3. @ needs a PICTURE of 9s",
        "05 A. @ has no PICTURE",
        "05 A PIC 9(39). @ 38 digits",
        "05 A PIC X(9999) OCCURS 9999. @ limit of 16 MB"
      })
  void whatCannotBeReadIsRefusedWithItsLine(String entry, String message) {
    assertThatThrownBy(
            () -> parse("       01 R.\n      * a note\n          05 Z PIC X.\n          " + entry))
        .hasMessageStartingWith("line 4 of the copybook: ")
        .hasMessageContaining(message);
  }

  @Test
  void randomCopybookHasItsSizeHoweverItIsWritten() {
    Random random = new Random(7);
    for (int round = 0; round < 500; round++) {
      Written book = group(random, 1, new AtomicInteger());
      String free = String.join("\n", book.entries());

      CopybookField.Group record = parse(free);

      assertThat(record.size()).as(free).isEqualTo(book.size());
      assertThat(parse(onCards(book.entries(), random))).as(free).isEqualTo(record);
    }
  }

  @Test
  void damagedCopybookIsReadOrRefusedInWords() {
    Random random = new Random(8);
    int refused = 0;
    for (int round = 0; round < 3000; round++) {
      StringBuilder text =
          new StringBuilder(String.join("\n", group(random, 1, new AtomicInteger()).entries()));
      int at = random.nextInt(text.length());
      text.replace(
          at,
          at + random.nextInt(6),
          List.of("", ".", " ", "'", "(", "0", "\n", " 88 ").get(random.nextInt(8)));

      Throwable failure = catchThrowable(() -> parse(text.toString()));

      if (failure != null) {
        refused++;
        assertThat(failure)
            .as(text.toString())
            .isExactlyInstanceOf(IllegalArgumentException.class)
            .hasMessageContaining("the copybook");
      }
    }
    assertThat(refused).isBetween(1000, 2900);
  }

  private static CopybookField.Group parse(String text) {
    return Copybook.parse(text, Optional.empty(), CobolDataOriginPlatform.MAINFRAME);
  }

  private static Written group(Random random, int level, AtomicInteger names) {
    int times = level > 1 && random.nextBoolean() ? 1 + random.nextInt(3) : 0;
    List<String> entries =
        new ArrayList<>(
            List.of(
                "%02d G-%d%s."
                    .formatted(
                        level,
                        names.incrementAndGet(),
                        times > 0 ? " OCCURS " + times + " TIMES" : "")));
    int size = 0;
    for (int i = random.nextInt(4); i >= 0; i--) {
      Written part =
          level < 15 && random.nextInt(3) == 0
              ? group(random, level + 5, names)
              : field(random, level + 5, names);
      entries.addAll(part.entries());
      size += part.size();
    }
    return new Written(entries, size * Math.max(1, times));
  }

  private static Written field(Random random, int level, AtomicInteger names) {
    int n = 1 + random.nextInt(16);
    String start = "%02d F-%d ".formatted(level, names.incrementAndGet());
    return switch (random.nextInt(6)) {
      case 0 ->
          new Written(List.of(start + "PIC X(" + n + ") VALUE 'a.b'.", "88 YES VALUE 'Y'."), n);
      case 1 ->
          new Written(List.of(start + "PICTURE IS S" + "9".repeat(n) + "V99 COMP-3."), n / 2 + 2);
      case 2 ->
          new Written(
              List.of(start + "USAGE BINARY PIC 9(" + n + ")."), n < 5 ? 2 : n < 10 ? 4 : 8);
      case 3 -> new Written(List.of(start + "PIC S9(" + n + ") SIGN LEADING SEPARATE."), n + 1);
      case 4 -> new Written(List.of(start + "PIC -Z(" + n + ")9.99."), n + 5);
      default ->
          new Written(
              List.of(
                  start + "COMP-2.",
                  "%02d R-%d REDEFINES F-%2$d PIC X(%d).".formatted(level, names.get(), n)),
              Math.max(8, n));
    };
  }

  /**
   * With sequence numbers, a right margin, comments, any letter case, and entries broken anywhere.
   */
  private static String onCards(List<String> entries, Random random) {
    StringBuilder cards = new StringBuilder();
    for (String entry : entries) {
      for (String piece : entry.split(random.nextBoolean() ? " " : "\n", -1)) {
        cards.append(
            "%06d %-65sPROG0001\r\n"
                .formatted(
                    cards.length() % 1000,
                    random.nextBoolean() ? piece : piece.toLowerCase(Locale.ROOT)));
        cards.append(random.nextInt(5) == 0 ? "000000* 05 OLD PIC X.\r\n\r\n" : "");
      }
    }
    return cards.toString();
  }
}
