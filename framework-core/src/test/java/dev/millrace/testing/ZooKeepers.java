package dev.millrace.testing;

import java.util.Map;
import org.apache.curator.test.InstanceSpec;
import org.apache.curator.test.TestingServer;

/** Real ZooKeeper servers for tests, on loopback. */
public final class ZooKeepers {
  private ZooKeepers() {}

  /** One server with short ticks, so that sessions can be short. */
  public static TestingServer server() throws Exception {
    return new TestingServer(spec(-1), true);
  }

  /** One member of an ensemble. */
  public static InstanceSpec spec(int id) {
    return new InstanceSpec(
        null, -1, -1, -1, true, id, 500, -1, Map.of("clientPortAddress", "127.0.0.1"), "127.0.0.1");
  }
}
