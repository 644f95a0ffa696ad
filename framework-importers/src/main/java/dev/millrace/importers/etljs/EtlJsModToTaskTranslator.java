package dev.millrace.importers.etljs;

import static java.util.stream.Collectors.joining;

import dev.millrace.importers.translation.HoconBuilder;
import dev.millrace.readers.yaml.StrictYamlBlockReader;
import dev.millrace.readers.yaml.YamlKeyValueWithLine;
import dev.millrace.spi.VariableTemplate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Each entry of a mod as one task, or a few. */
final class EtlJsModToTaskTranslator {
  static final Set<String> NAMES =
      Set.of("interactives", "files", "commands", "ecls", "hpcc-sprays", "mysqls", "mysqlimports");

  private static final Map<String, String> SPRAY_ARGUMENTS =
      Map.of(
          "sourceip",
          "srcip",
          "maxconnections",
          "connect",
          "allowoverwrite",
          "overwrite",
          "srccsvseparator",
          "separator",
          "srccsvterminator",
          "terminator",
          "srccsvquote",
          "quote",
          "sourcecsvescape",
          "escape",
          "quotedterminator",
          "quotedTerminator");
  private static final Set<String> SPRAY_FLAGS =
      Set.of(
          "overwrite",
          "replicate",
          "compress",
          "failifnosourcefile",
          "recordstructurepresent",
          "quotedTerminator");
  private static final Set<String> SPRAY_OTHERS =
      Set.of(
          "maxrecordsize",
          "encoding",
          "expiredays",
          "rowtag",
          "recordsize",
          "replicate",
          "compress",
          "failifnosourcefile",
          "recordstructurepresent");

  private final EtlJsPlaceholderTranslator tags;
  private final YamlKeyValueWithLine entry;
  private final StrictYamlBlockReader keys;
  private final HoconBuilder task = new HoconBuilder();
  private final List<HoconBuilder> following = new ArrayList<>();

  private EtlJsModToTaskTranslator(EtlJsPlaceholderTranslator tags, YamlKeyValueWithLine entry) {
    this.tags = tags;
    this.entry = entry;
    this.keys = new StrictYamlBlockReader(entry);
  }

  /** The names make each one unique. */
  static List<HoconBuilder> translate(
      String mod,
      YamlKeyValueWithLine entry,
      EtlJsPlaceholderTranslator tags,
      UnaryOperator<String> names) {
    EtlJsModToTaskTranslator step = new EtlJsModToTaskTranslator(tags, entry);
    step.task.set("task", "").set("name", names.apply(entry.key()));
    switch (mod) {
      case "interactives" -> step.kind("prompt").keep("prompt", "message").require("var", "var");
      case "files" -> step.file(names);
      case "commands" -> step.command();
      case "ecls" -> step.ecl();
      case "hpcc-sprays" -> step.spray();
      case "mysqls" ->
          step.kind("mysql")
              .require("execute", "script")
              .keep("output", "output")
              .keep("var", "var")
              .mysql();
      default -> step.kind("mysqlimport").set("file", tags.translate(entry, entry.key())).mysql();
    }
    step.keys.finish();
    return Stream.concat(Stream.of(step.task), step.following.stream()).toList();
  }

  private void file(UnaryOperator<String> names) {
    String target = tags.translate(entry, entry.key());
    Optional<YamlKeyValueWithLine> content = keys.take("content");
    if (content.isPresent()) {
      kind("command")
          .set(
              "shell",
              "mkdir -p \"$(dirname \"$TARGET\")\" && printf %s \"$CONTENT\" > \"$TARGET\"")
          .set(
              "env",
              new HoconBuilder().set("TARGET", target).set("CONTENT", tags.value(content.get())));
    } else {
      kind("download").require("source", "source").set("target", target);
    }
    for (List<String> change :
        List.of(List.of("mode", "chmod"), List.of("group", "chgrp"), List.of("owner", "chown"))) {
      keys.take(change.get(0))
          .ifPresent(
              value ->
                  following.add(
                      new HoconBuilder()
                          .set("task", "command")
                          .set("name", names.apply(change.get(1)))
                          .set(
                              "command", List.of(change.get(1), "--", tags.value(value), target))));
    }
  }

  private void command() {
    kind("command").require("command", "shell").keep("cwd", "cwd").keep("var", "var");
    // Unquoted, the shell's [ ... ] is a list to YAML.
    keys.take("test")
        .ifPresent(
            test ->
                set(
                    "test",
                    test.isList()
                        ? test.items().stream().map(tags::value).collect(joining(",", "[ ", " ]"))
                        : tags.value(test)));
    keys.take("env")
        .ifPresent(
            block -> {
              HoconBuilder env = new HoconBuilder();
              block.children().forEach(it -> env.set(it.key(), tags.value(it)));
              set("inheritEnv", false).task.setIfAny("env", env);
            });
    if (task.get("test").isPresent()
        && task.get("cwd").or(() -> task.get("inheritEnv")).isPresent()) {
      entry.note("its test now has its cwd and env too");
    }
    boolean exits = flag("exit_on_error");
    if (flag("ignore_errors") && !exits) {
      set("ignoreErrors", true);
    }
    if (flag("result_as_json") && task.get("var").isPresent()) {
      set("resultAsJson", true);
    }
  }

  private void ecl() {
    HoconBuilder options = new HoconBuilder();
    // The examples of etl-js have a stray comma after it.
    kind("ecl")
        .keys
        .require("cluster")
        .ifPresent(it -> set("cluster", StringUtils.stripEnd(tags.value(it), ",")));
    keep("content", "script")
        .keep("format", "format")
        .keep("output", "output")
        .login("HPCC", "username", "server");
    keys.take("file")
        .ifPresent(
            file -> {
              if (file.text().matches("(?!file:)\\w+://.*") || task.get("script").isPresent()) {
                file.refuse(
                    "give either content or a local file. Fetch any other with the mod files"
                        + " first");
              }
              set("file", tags.value(file).replaceFirst("^file://", ""));
            });
    Stream.of("timeout", "jobname", "pagesize")
        .forEach(key -> keys.take(key).ifPresent(it -> options.set(key, tags.value(it))));
    Stream.of("queue", "graph")
        .forEach(
            key ->
                keys.take(key)
                    .ifPresent(
                        it ->
                            it.note(
                                "etl-js never passed it to eclplus, and neither does Millrace")));
    task.setIfAny("options", options);
  }

  private void spray() {
    kind("spray")
        .require("format", "format")
        .require("sourcepath", "source")
        .set("target", tags.translate(entry, entry.key()))
        .keep("destinationlogicalname", "target")
        .require("destinationgroup", "cluster")
        .login("HPCC", "username", "server");
    HoconBuilder options =
        new HoconBuilder()
            .set("maxrecordsize", 8192)
            .set("connect", 25)
            .set("overwrite", false)
            .set("replicate", true)
            .set("compress", false)
            .set("failifnosourcefile", true);
    keys.take("timeout").ifPresent(it -> options.set("nowait", it.text().equals("0")));
    Stream.concat(SPRAY_ARGUMENTS.keySet().stream(), SPRAY_OTHERS.stream())
        .sorted()
        .forEach(
            key ->
                keys.take(key)
                    .ifPresent(
                        value -> {
                          String name = SPRAY_ARGUMENTS.getOrDefault(key, key);
                          options.set(
                              name,
                              SPRAY_FLAGS.contains(name)
                                  ? (Object) value.isTrue()
                                  : tags.value(value));
                        }));
    set("options", options);
  }

  private void mysql() {
    HoconBuilder options = new HoconBuilder();
    keep("db_name", "database").login("MYSQL", "user", "host", "port");
    keys.takeAll("")
        .forEach(
            it ->
                options.set(
                    it.key().replace("tls_cipheruites", "tls_ciphersuites"), tags.value(it)));
    task.setIfAny("options", options);
  }

  /**
   * etl-js takes these from its settings file. Here the environment or an argument may give them.
   */
  private void login(String prefix, String user, String... more) {
    for (String key : Stream.concat(Arrays.stream(more), Stream.of(user, "password")).toList()) {
      String ours = key.equals(user) ? "user" : key;
      set(ours, new HoconBuilder.Raw("${?" + prefix + "_" + ours.toUpperCase(Locale.ROOT) + "}"))
          .keep(key, ours);
    }
    task.get("password")
        .filter(it -> !VariableTemplate.namesIn(it.toString()).isEmpty())
        .ifPresent(
            it ->
                entry.refuse(
                    "its password has a tag. Remove it, and set "
                        + prefix
                        + "_PASSWORD in the environment"));
  }

  private boolean flag(String key) {
    return keys.take(key).map(YamlKeyValueWithLine::isTrue).orElse(false);
  }

  private EtlJsModToTaskTranslator kind(String name) {
    return set("task", name);
  }

  private EtlJsModToTaskTranslator set(String key, Object value) {
    task.set(key, value);
    return this;
  }

  private EtlJsModToTaskTranslator keep(String theirs, String ours) {
    return keys.take(theirs).map(it -> set(ours, tags.value(it))).orElse(this);
  }

  private EtlJsModToTaskTranslator require(String theirs, String ours) {
    return keys.require(theirs).map(it -> set(ours, tags.value(it))).orElse(this);
  }
}
