package dev.millrace.ui.access;

import dev.millrace.MillraceException;
import dev.millrace.internal.schedule.Time;
import java.io.IOException;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.lang3.StringUtils;

/**
 * Who is logged in. Secrets are held only as digests, and a client that keeps guessing has to wait.
 */
public final class Sessions {
  private static final Duration SESSION = Duration.ofHours(12);
  private static final Duration PASSWORD = Duration.ofMinutes(5);
  private static final Duration PENALTY = Duration.ofMinutes(1);
  private static final int GUESSES = 10;
  private static final SecureRandom RANDOM = new SecureRandom();

  private final String pepper = newSecret();

  /** A check is slow on purpose, and strangers must not keep a driver's cores busy with them. */
  private final Semaphore checking = new Semaphore(4);

  private final Optional<Directory> directory;
  private final Time time;
  private final Map<String, Grant> grants = new ConcurrentHashMap<>();
  private final Map<String, Guesses> guesses = new ConcurrentHashMap<>();

  private record Grant(User user, Instant until) {}

  private record Guesses(int count, Instant until) {}

  /** A client has been wrong too often. */
  public static final class Throttled extends MillraceException {
    Throttled() {
      super("Too many tries to log in. Wait a minute, and try again.");
    }
  }

  /** With no directory, only a secret from {@link #open} lets anyone in. */
  public Sessions(Optional<Directory> directory, Time time) {
    this.directory = directory;
    this.time = time;
  }

  /**
   * Gives the secret of a new session. One that came from no password lasts as long as the server.
   */
  public String open(User user) {
    String secret = newSecret();
    grants.put(
        digest("session", secret),
        new Grant(user, directory.isPresent() ? time.now().plus(SESSION) : Instant.MAX));
    return secret;
  }

  public Optional<User> find(String secret) {
    return granted(digest("session", secret));
  }

  public void close(String secret) {
    grants.remove(digest("session", secret));
  }

  /** A right password is remembered for a while, as a script sends it with each request. */
  public Optional<User> verify(String client, String name, String password) throws IOException {
    String key = digest("password", name + "\0" + password);
    Instant now = time.now();
    grants.values().removeIf(it -> it.until().isBefore(now));
    guesses.values().removeIf(it -> it.until().isBefore(now));

    String guesser = digest(client, StringUtils.normalizeSpace(name).toLowerCase(Locale.ROOT));
    if (directory.isEmpty()) {
      return Optional.empty();
    }
    if (guesses.getOrDefault(guesser, new Guesses(0, now)).count() >= GUESSES) {
      throw new Throttled();
    }
    Optional<User> user = granted(key);
    if (user.isEmpty()) {
      guesses.merge(
          guesser,
          new Guesses(1, now.plus(PENALTY)),
          (old, one) -> new Guesses(old.count() + 1, one.until()));
      if (!checking.tryAcquire()) {
        throw new Throttled();
      }
      try {
        user = directory.get().verify(name, password).map(role -> new User(name, role));
      } finally {
        checking.release();
      }
      user.ifPresent(
          it -> {
            guesses.remove(guesser);
            grants.put(key, new Grant(it, now.plus(PASSWORD)));
          });
    }
    return user;
  }

  private Optional<User> granted(String key) {
    return Optional.ofNullable(grants.get(key))
        .filter(it -> it.until().isAfter(time.now()))
        .map(Grant::user);
  }

  private String digest(String kind, String text) {
    return DigestUtils.sha256Hex(pepper + kind + "\0" + text);
  }

  private static String newSecret() {
    byte[] bytes = new byte[24];
    RANDOM.nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }
}
