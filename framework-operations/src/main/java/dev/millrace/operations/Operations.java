package dev.millrace.operations;

import dev.millrace.spi.UiConfig;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;

/**
 * All that the command line and the UI can do with a loaded application. {@link ConfigSource} opens
 * one.
 */
public interface Operations extends AutoCloseable {
  /** The parts of the app config that a client needs. */
  record AppSettings(
      String name,
      String environment,
      ZoneId timeZone,
      UiConfig ui,
      Supplier<Configuration> hadoop) {}

  AppSettings settings();

  /** Each comes after those that it depends on. */
  List<WorkflowOperations> workflows();

  /**
   * Loads one more workflow, which may be used while this application runs. It shares this
   * application's Spark and state store, leaves them running, and calls no startup class.
   */
  Operations beside(ConfigSource config, String workflow);

  /**
   * Passes requests to the driver of any workflow of the application, also of one whose config does
   * not load.
   */
  DriverRequestSender driverOf(String workflow);

  /** Connects to the state store now, instead of at its first use. */
  void connect();

  /** Starts Spark now, instead of at its first use. */
  void startSpark();

  /** Calls the application's startup class, the first time only. */
  void callStartupClass();

  @Override
  void close();
}
