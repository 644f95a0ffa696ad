package dev.millrace.integration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testing.ChildProcess;
import dev.millrace.testing.InProject;
import dev.millrace.testing.Project;
import dev.millrace.testing.World;
import dev.millrace.testkit.EmbeddedKafka;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A broker that wants TLS and a password, and a real driver with its log. */
class KafkaSecurityIT extends InProject {
  private static final String PASSWORD = "t0p-s3cret";
  private static final String LOGIN =
      "org.apache.kafka.common.security.plain.PlainLoginModule required ";

  @Test
  void saslAndTlsPassThroughAndThePasswordIsKeptNowhere() throws Exception {
    String keys = project.folder.resolve("keys.p12").toString();
    new ChildProcess(
            project,
            Map.of("KEYS", PASSWORD),
            List.of(
                System.getProperty("java.home") + "/bin/keytool",
                "-genkeypair",
                "-keyalg",
                "EC",
                "-dname",
                "CN=broker",
                "-ext",
                "san=ip:127.0.0.1",
                "-keystore",
                keys,
                "-storepass:env",
                "KEYS"))
        .exitsWith(0);
    String secured = "127.0.0.1:" + EmbeddedKafka.freePort();
    Map<String, String> broker =
        Map.of(
            "listeners",
            "SASL_SSL://" + secured,
            "sasl.enabled.mechanisms",
            "PLAIN",
            "listener.name.sasl_ssl.plain.sasl.jaas.config",
            LOGIN + "user_etl=\"" + PASSWORD + "\";",
            "ssl.keystore.location",
            keys,
            "ssl.keystore.password",
            PASSWORD);
    project.workflow(
        """
        runMode = STREAM
        sources.s { format = kafka, topic = a, schema = "id int" }
        outputs.o { from = s, format = kafka, topic = b, partitions = 1 }
        """);
    project.write(
        "local_app_mgr.conf",
        """
        kafkaConf {
          bootstrap.servers = "%s"
          security.protocol = SASL_SSL
          sasl { mechanism = PLAIN, jaas.config = ${JAAS} }
          ssl.truststore { location = "%s", password = ${KEYS} }
        }
        """
            .formatted(secured, keys));
    try (EmbeddedKafka kafka = new EmbeddedKafka(EmbeddedKafka.freePort(), broker)) {
      kafka.createTopic("a", 1);
      kafka.send("a", 0, "{\"id\":1}");

      assertThat(run("username=etl password=\"x" + PASSWORD + "\";").exitsWith(1))
          .contains("Authentication failed", "Check the kafka.sasl");
      assertThat(run("username=etl password " + PASSWORD + ";").exitsWith(1))
          .contains("kafka.sasl.jaas.config is missing or malformed");
      run("username=etl password=\"" + PASSWORD + "\";").exitsWith(0);
      assertThat(kafka.read("b")).hasSize(1);
    }
    try (Stream<Path> all = Files.walk(project.folder)) {
      assertThat(all.filter(Files::isRegularFile))
          .anyMatch(file -> file.toString().endsWith(".log"))
          .noneMatch(
              file ->
                  new String(World.io(() -> Files.readAllBytes(file)), UTF_8).contains(PASSWORD));
    }
  }

  private ChildProcess run(String login) {
    return new ChildProcess(
        project,
        Map.of("JAAS", LOGIN + login, "KEYS", PASSWORD, "MILLRACE_LOG_LEVEL", "INFO"),
        List.of(Project.ROOT + "/bin/millrace", "--config", ".", "--workflow", "w", "--once"));
  }
}
