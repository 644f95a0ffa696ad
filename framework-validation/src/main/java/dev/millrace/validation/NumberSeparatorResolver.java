package dev.millrace.validation;

import static java.util.Objects.requireNonNullElse;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** Finds the one meaning of a number written with any decimal and grouping separators. */
final class NumberSeparatorResolver {
  /** Bounds the work that one value can cause. */
  private static final int MAX_LENGTH = 400;

  private static final Pattern SIGN_AND_EXPONENT =
      Pattern.compile("([-+\u2212]?)(.*?)([eE][-+]?[0-9]{1,3})?");
  private static final Pattern LEDGER_NEGATIVE = Pattern.compile("^(?:\\((.*)\\)|(.*)-)$");
  private static final String FULL_WIDTH = "０１２３４５６７８９．，＋－";
  private static final String PLAIN_GROUPING = " '\u00a0\u202f\u2009\u2019";

  private final List<Convention> conventions = new ArrayList<>();
  private final boolean pointMayGroup;

  private record Convention(char decimal, Pattern shape) {}

  NumberSeparatorResolver(TextStyle style) {
    Character decimal = style.decimalSeparator();
    Character grouping = style.groupingSeparator();
    for (char candidate : (decimal == null ? ".," : decimal.toString()).toCharArray()) {
      if (grouping == null) {
        conventions.add(convention(candidate, (candidate == '.' ? "," : ".") + PLAIN_GROUPING));
      } else if (grouping != candidate) {
        conventions.add(convention(candidate, grouping == ' ' ? PLAIN_GROUPING : "" + grouping));
      }
    }
    this.pointMayGroup = style.pointMayGroup();
  }

  boolean pointMayBeDecimal() {
    return conventions.stream().anyMatch(convention -> convention.decimal() == '.');
  }

  boolean pointIsInDoubt() {
    return pointMayGroup && conventions.size() > 1;
  }

  /** The number, or none if the text is no number. Throws a Misfit if it could be two. */
  Optional<BigDecimal> read(String text) {
    if (text.length() > MAX_LENGTH) {
      return Optional.empty();
    }
    String ascii = StringUtils.replaceChars(text, FULL_WIDTH, "0123456789.,+-");
    Matcher parts = SIGN_AND_EXPONENT.matcher(LEDGER_NEGATIVE.matcher(ascii).replaceFirst("-$1$2"));
    if (!parts.matches()) {
      return Optional.empty();
    }
    String body = parts.group(2);
    BigDecimal found = null;
    for (Convention convention : conventions) {
      Matcher shape = convention.shape().matcher(body);
      if (shape.matches() && body.chars().anyMatch(Character::isDigit)) {
        if (found == null) {
          String whole = shape.group("whole").replaceAll("[^0-9]", "");
          String fraction = requireNonNullElse(shape.group("fraction"), "");
          found = new BigDecimal(whole + "." + fraction + requireNonNullElse(parts.group(3), ""));
        } else if (body.contains(",") || (body.contains(".") && pointMayGroup)) {
          throw Misfit.ofTwoMeanings("could be thousands or a fraction; set decimalSeparator");
        }
      }
    }
    boolean positive = parts.group(1).isEmpty() || parts.group(1).equals("+");
    return Optional.ofNullable(found).map(number -> positive ? number : number.negate());
  }

  private static Convention convention(char decimal, String grouping) {
    // Groups of three, or in the Indian way: 12,34,567.
    String grouped =
        "[1-9][0-9]{0,2}(?<mark>[%s])(?:(?:[0-9]{3}\\k<mark>)*|(?:[0-9]{2}\\k<mark>)+)[0-9]{3}"
            .formatted(Pattern.quote(grouping));
    String fraction = "(?:%s(?<fraction>[0-9]*))?".formatted(Pattern.quote("" + decimal));
    return new Convention(decimal, Pattern.compile("(?<whole>[0-9]*|" + grouped + ")" + fraction));
  }
}
