package dev.millrace.support.spark;

import dev.millrace.MillraceException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;

/**
 * A second session on the application's Spark. A catalog or an extension can be chosen only when a
 * session starts, and the application's own may have been started by someone else.
 */
public final class ExtraCatalogSparkSession {
  private static final String ZONE = "spark.sql.session.timeZone";
  private static final Map<Map<String, String>, SparkSession> STARTED = new HashMap<>();

  private ExtraCatalogSparkSession() {}

  /** The one session that has these settings. */
  public static synchronized SparkSession of(
      SparkSession main, Map<String, String> settings, Consumer<SparkSession.Builder> more) {
    STARTED.values().removeIf(it -> it.sparkContext().isStopped());
    return like(main, STARTED.computeIfAbsent(settings, it -> start(settings, more)));
  }

  /** Makes a session handle times and casts as the application's does. */
  public static SparkSession like(SparkSession main, SparkSession side) {
    side.conf().set(ZONE, main.conf().get(ZONE));
    SparkDefaults.copy(main, side);
    // The classes of java.sql would pass dates through the JVM's zone and calendar.
    side.conf().set("spark.sql.datetime.java8API.enabled", "true");
    return side;
  }

  /** Does some work with a session as the thread's own, which Spark and Delta often consult. */
  public static <T> T in(SparkSession side, Callable<T> work, Function<Exception, String> explain) {
    Optional<SparkSession> before = given(SparkSession.getActiveSession());
    SparkSession.setActiveSession(side);
    try {
      return work.call();
    } catch (MillraceException e) {
      throw e;
    } catch (Exception e) {
      throw new MillraceException(explain.apply(e), e);
    } finally {
      before.ifPresentOrElse(SparkSession::setActiveSession, SparkSession::clearActiveSession);
    }
  }

  /** Spark 3.5 starts a session only where there seems to be none. */
  private static SparkSession start(
      Map<String, String> settings, Consumer<SparkSession.Builder> more) {
    Optional<SparkSession> active = given(SparkSession.getActiveSession());
    Optional<SparkSession> standard = given(SparkSession.getDefaultSession());
    SparkSession.clearActiveSession();
    SparkSession.clearDefaultSession();
    try {
      SparkSession.Builder builder = SparkSession.builder();
      settings.forEach(builder::config);
      more.accept(builder);
      return builder.getOrCreate();
    } finally {
      standard.ifPresentOrElse(SparkSession::setDefaultSession, SparkSession::clearDefaultSession);
      active.ifPresentOrElse(SparkSession::setActiveSession, SparkSession::clearActiveSession);
    }
  }

  private static Optional<SparkSession> given(scala.Option<SparkSession> session) {
    return session.isDefined() ? Optional.of(session.get()) : Optional.empty();
  }
}
