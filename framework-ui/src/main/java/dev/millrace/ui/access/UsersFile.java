package dev.millrace.ui.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.InvalidConfigException;
import dev.millrace.spi.ConfigValues;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/** Users in a file, a line each: {@code name:role:pbkdf2-sha256:rounds:salt:hash}. */
public record UsersFile(Path file) implements UserPasswordAuthenticator {
  private static final int ROUNDS = 600_000;
  private static final int SHORTEST = 12;
  private static final Pattern LINE =
      Pattern.compile(
          "([^:]+):(viewer|operator):pbkdf2-sha256:([1-9][0-9]{0,7}):([\\w-]+):([\\w-]+)");
  private static final Base64.Encoder BASE64 = Base64.getUrlEncoder().withoutPadding();
  private static final SecureRandom RANDOM = new SecureRandom();

  @Override
  public Optional<WebUiUser.Role> verify(String name, String password) throws IOException {
    Optional<MatchResult> line = entry(name);
    // An unknown name takes as long as a wrong password.
    byte[] given =
        hash(
            password,
            line.map(it -> it.group(4)).orElse("none"),
            line.map(it -> Integer.parseInt(it.group(3))).orElse(ROUNDS));
    return line.filter(
            it -> MessageDigest.isEqual(BASE64.encode(given), it.group(5).getBytes(UTF_8)))
        .map(UsersFile::role);
  }

  /** The user's line, which has a new salt each time that it is written. */
  @Override
  public String revision(String name) throws IOException {
    return entry(name).map(MatchResult::group).orElse("");
  }

  /** The role of a user who is in the file. */
  public Optional<WebUiUser.Role> roleOf(String name) throws IOException {
    return entry(name).map(UsersFile::role);
  }

  /** Adds a user, or gives one a new password and role. Only the file's owner may read it. */
  public void put(String name, WebUiUser.Role role, String password) throws IOException {
    if (!name.matches("[\\p{L}\\p{N}_.@-]{1,100}") || password.length() < SHORTEST) {
      throw new InvalidConfigException(
          "A name may have letters, digits and _ . @ -, and a password needs %s characters or more. Nothing was changed."
              .formatted(SHORTEST));
    }
    byte[] random = new byte[16];
    RANDOM.nextBytes(random);
    String salt = BASE64.encodeToString(random);
    List<String> lines = new ArrayList<>(lines());
    lines.removeIf(line -> line.replace("\uFEFF", "").strip().startsWith(name + ":"));
    lines.add(
        String.join(
            ":",
            name,
            ConfigValues.label(role),
            "pbkdf2-sha256",
            Integer.toString(ROUNDS),
            salt,
            BASE64.encodeToString(hash(password, salt, ROUNDS))));
    Path draft =
        Files.write(
            Files.createTempFile(file.toAbsolutePath().getParent(), ".users", ".tmp"), lines);
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
  }

  /** Refuses a file that nobody could log in with. */
  public UsersFile checked() throws IOException {
    if (entries().isEmpty()) {
      throw new InvalidConfigException(
          "%s has no user. Add one with \"millrace ui add-user NAME\".".formatted(file));
    }
    return this;
  }

  private static WebUiUser.Role role(MatchResult entry) {
    return WebUiUser.Role.valueOf(entry.group(2).toUpperCase(Locale.ROOT));
  }

  private Optional<MatchResult> entry(String name) throws IOException {
    return entries().stream().filter(it -> it.group(1).equals(name)).findFirst();
  }

  private List<MatchResult> entries() throws IOException {
    List<MatchResult> entries = new ArrayList<>();
    List<String> lines = lines();
    for (int i = 0; i < lines.size(); i++) {
      String line = lines.get(i).replace("\uFEFF", "").strip();
      Matcher entry = LINE.matcher(line);
      if (entry.matches()) {
        entries.add(entry.toMatchResult());
      } else if (!line.isEmpty() && !line.startsWith("#")) {
        throw new InvalidConfigException(
            "%s:%s: this is no user. Delete the line, and use \"millrace ui add-user NAME\"."
                .formatted(file.getFileName(), i + 1));
      }
    }
    return entries;
  }

  private List<String> lines() throws IOException {
    return Files.exists(file) ? Files.readAllLines(file) : List.of();
  }

  private static byte[] hash(String password, String salt, int rounds) {
    try {
      return SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
          .generateSecret(new PBEKeySpec(password.toCharArray(), salt.getBytes(UTF_8), rounds, 256))
          .getEncoded();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every JDK has PBKDF2", e);
    }
  }
}
