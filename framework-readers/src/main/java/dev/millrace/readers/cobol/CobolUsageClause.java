package dev.millrace.readers.cobol;

import java.util.Optional;

/** How a number is stored. */
enum CobolUsageClause {
  DISPLAY,
  BINARY,
  NATIVE_BINARY,
  PACKED,
  FLOAT,
  DOUBLE;

  static Optional<CobolUsageClause> of(String word) {
    return Optional.ofNullable(
        switch (word.replace("COMPUTATIONAL", "COMP")) {
          case "DISPLAY" -> DISPLAY;
          case "COMP", "COMP-0", "COMP-4", "BINARY" -> BINARY;
          case "COMP-5" -> NATIVE_BINARY;
          case "COMP-3", "PACKED-DECIMAL" -> PACKED;
          case "COMP-1" -> FLOAT;
          case "COMP-2" -> DOUBLE;
          default -> null;
        });
  }
}
