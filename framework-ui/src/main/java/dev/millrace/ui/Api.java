package dev.millrace.ui;

import com.fasterxml.jackson.databind.JsonNode;
import dev.millrace.internal.Application;
import dev.millrace.internal.config.AppConfig;
import dev.millrace.internal.config.ConfigLoader;
import dev.millrace.internal.config.WorkflowConfig;
import dev.millrace.internal.inspect.Forecast;
import dev.millrace.internal.inspect.Queries;
import dev.millrace.internal.inspect.Standing;
import dev.millrace.internal.rework.Rejects;
import dev.millrace.internal.rework.Replay;
import dev.millrace.internal.run.Agenda;
import dev.millrace.spi.Values;
import dev.millrace.ui.access.User;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What is under {@code /api}. A GET changes nothing, and any other method needs an operator. */
final class Api {
  private static final int PAGE = 50;
  private static final int LARGEST_PAGE = 1000;

  private final Map<Pattern, Route> routes = new LinkedHashMap<>();
  private final Application host;

  /** Gives the value to answer with. The parts are those of the path that vary. */
  private interface Route {
    Object serve(Call call, User user, MatchResult parts) throws IOException;
  }

  /** A workflow's own page. */
  private record Detail(
      Watched.Glance glance,
      List<Forecast.Step> graph,
      List<String> datasets,
      @Nullable String config) {}

  /** Who is asking, and of what. */
  private record Welcome(
      String user,
      String role,
      String login,
      String application,
      String environment,
      boolean sandbox) {}

  Api(
      Application host,
      ConfigLoader loader,
      Catalog catalog,
      Workbench workbench,
      boolean sandbox) {
    this.host = host;

    AppConfig app = host.config();
    route(
        "GET session",
        (call, user, parts) ->
            new Welcome(
                user.name(),
                Values.label(user.role()),
                Values.label(app.ui().login()),
                app.appName(),
                app.environment().name(),
                sandbox));
    route("GET workflows", (call, user, parts) -> Watched.glances(catalog.all()));
    route("GET workflows/*", (call, user, parts) -> detail(catalog.get(parts.group(1))));
    route(
        "GET workflows/*/runs",
        (call, user, parts) -> catalog.get(parts.group(1)).records().runs(skip(call), limit(call)));
    route(
        "GET workflows/*/runs/*",
        (call, user, parts) -> catalog.get(parts.group(1)).records().run(parts.group(2)));
    route(
        "GET workflows/*/rejects",
        (call, user, parts) ->
            catalog
                .get(parts.group(1))
                .records()
                .rejects(filter(call), skip(call), limit(call))
                .withCommonest(PAGE));
    route(
        "GET workflows/*/replay",
        (call, user, parts) -> replay(catalog.get(parts.group(1)), choice(call)));
    route(
        "POST workflows/*/(run|pause|resume|cancel|replay)",
        (call, user, parts) ->
            new Actions(host.store())
                .take(catalog.get(parts.group(1)).name(), parts.group(2), user, choice(call)));
    route(
        "POST workflows/*/sql",
        (call, user, parts) ->
            workbench.run(
                Job.of(
                    loader,
                    catalog.get(parts.group(1)).name(),
                    null,
                    call.body().path("sql").asText(),
                    null)));
    if (sandbox) {
      sandbox(new Editor(loader, host, workbench));
    }
  }

  Object serve(Call call, User user) throws IOException {
    String path = call.path().replaceFirst("^/api/?", "");
    for (Map.Entry<Pattern, Route> route : routes.entrySet()) {
      Matcher parts = route.getKey().matcher(call.method() + " " + path);
      if (parts.matches()) {
        // A workflow's own text may hold secrets.
        if (user.role() != User.Role.OPERATOR
            && (!call.method().equals("GET") || path.startsWith("sandbox"))) {
          throw new Refusal(
              Refusal.FORBIDDEN, "A viewer may only look. Ask for the role operator.");
        }
        return route.getValue().serve(call, user, parts);
      }
    }
    for (String method : List.of("GET", "POST")) {
      if (routes.keySet().stream()
          .anyMatch(route -> route.matcher(method + " " + path).matches())) {
        call.set("Allow", method);
        throw new Refusal(Refusal.WRONG_METHOD, "Use " + method + " here.");
      }
    }
    throw new Refusal(
        Refusal.NOT_FOUND,
        path.startsWith("sandbox")
            ? "The sandbox is off. Start \"millrace ui --sandbox\"."
            : "The API has no such path. Start at /api/workflows.");
  }

  private void sandbox(Editor editor) {
    route("GET sandbox", (call, user, parts) -> Editor.help());
    route("GET sandbox/*", (call, user, parts) -> editor.read(parts.group(1)));
    route(
        "POST sandbox/*/(check|preview|save)",
        (call, user, parts) -> {
          JsonNode body = call.body();
          String text = body.path("text").asText();
          return switch (parts.group(2)) {
            case "check" -> editor.check(parts.group(1), text);
            case "preview" -> editor.preview(parts.group(1), text, body.path("dataset").asText());
            default ->
                editor.save(parts.group(1), new Editor.Text(text, body.path("version").asText()));
          };
        });
  }

  private void route(String pattern, Route route) {
    routes.put(Pattern.compile(pattern.replace("*", "([^/]+)")), route);
  }

  private static Detail detail(Watched watched) {
    Optional<String> text = watched.config();
    Optional<WorkflowConfig> config = text.map(it -> watched.workflow().config());
    return new Detail(
        Watched.glances(List.of(watched)).get(0),
        config.map(Forecast::graph).orElse(List.of()),
        config.map(Queries::names).orElse(List.of()),
        text.orElse(null));
  }

  private Agenda replay(Watched watched, Rejects.Filter which) {
    return watched.alone(
        workflow ->
            Standing.reading(
                workflow,
                host.store(),
                state -> new Replay(workflow, state, Set.of()).of(which.dataset(), which.run())));
  }

  /** An action must not do more than its caller meant. */
  private static Rejects.Filter choice(Call call) throws IOException {
    if (!call.body().isEmpty()
        || Stream.of("rule", "column", "file").anyMatch(key -> call.text(key).isPresent())) {
      throw new Refusal(
          Refusal.BAD_REQUEST,
          "An action takes nothing but source and run, and those in the query, as in"
              + " replay?source=orders&run=7.");
    }
    return filter(call);
  }

  private static Rejects.Filter filter(Call call) {
    return new Rejects.Filter(
        call.text("source").orElse(null),
        call.number("run", Long.MAX_VALUE).orElse(null),
        call.text("rule").orElse(null),
        call.text("column").orElse(null),
        call.text("file").orElse(null));
  }

  private static long skip(Call call) {
    return call.number("skip", Integer.MAX_VALUE).orElse(0L);
  }

  private static int limit(Call call) {
    return call.number("limit", LARGEST_PAGE).map(Long::intValue).orElse(PAGE);
  }
}
