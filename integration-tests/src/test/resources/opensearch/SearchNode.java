import java.util.List;
import org.opensearch.common.settings.Settings;
import org.opensearch.env.Environment;
import org.opensearch.node.Node;
import org.opensearch.transport.Netty4Plugin;

/** One OpenSearch node on loopback, which ends with the process that started it. */
public final class SearchNode extends Node {
  private SearchNode(Settings settings) {
    super(new Environment(settings, null), List.of(Netty4Plugin.class), true);
  }

  /** Takes the ports of HTTP and of the transport. */
  public static void main(String[] args) throws Exception {
    Settings settings =
        Settings.builder()
            .put("path.home", System.getProperty("user.dir"))
            .put("path.repo", System.getProperty("user.dir") + "/snapshots")
            .put("node.name", "test")
            .put("discovery.type", "single-node")
            .put("network.host", "127.0.0.1")
            .put("http.port", args[0])
            .put("transport.port", args[1])
            .put("cluster.routing.allocation.disk.threshold_enabled", false)
            .build();
    new SearchNode(settings).start();
    System.out.println("Serving");
    ProcessHandle.current().parent().orElseThrow().onExit().join();
    Runtime.getRuntime().halt(0);
  }
}
