package dev.millrace.internal.spark;

import dev.millrace.MillraceException;
import dev.millrace.internal.config.Origin;
import dev.millrace.internal.config.SourceConfig;
import dev.millrace.internal.files.Mark;
import dev.millrace.internal.files.Slice;
import dev.millrace.internal.files.Target;
import dev.millrace.internal.run.Decision;
import dev.millrace.internal.run.Plan;
import dev.millrace.spi.BadFileException;
import dev.millrace.spi.FileReader;
import dev.millrace.spi.Range;
import dev.millrace.spi.Source;
import dev.millrace.spi.TableSource;
import dev.millrace.support.Storage;
import dev.millrace.support.records.RecordReading;
import dev.millrace.validation.Columns;
import dev.millrace.validation.ValueParser;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Reads and validates one attempt's sources. */
final class SourceReader {
  private static final int ENOUGH_FOR_TYPES = 1000;
  private static final int MOST_FILE_NOTES = 5;

  private final SparkEngine.Context context;
  private final Plan plan;
  private final Validator validator;
  private final Blame blame;
  private final SourceSchemas schemas;
  private final Map<String, Integer> limits;
  private final List<String> notes = new ArrayList<>();
  private final List<Runnable> unsettled = new ArrayList<>();

  /** The limits are those of a rehearsal. */
  SourceReader(
      SparkEngine.Context context,
      Plan plan,
      Validator validator,
      Blame blame,
      Optional<Decision> last,
      Map<String, Integer> limits) {
    this.limits = limits;
    this.context = context;
    this.plan = plan;
    this.validator = validator;
    this.blame = blame;
    this.schemas = new SourceSchemas(last);
  }

  /** The columns that each source has, or last had. */
  Map<String, String> schemas() {
    return schemas.stored();
  }

  List<String> notes() {
    return notes;
  }

  /**
   * Adds a source's datasets to the frames. {@link #settle} must follow before the run is decided.
   *
   * @param counted false if an earlier run has counted these same rows, and kept their rejects
   */
  void read(SourceConfig source, Frames frames, boolean counted) {

    Validator into =
        counted && plan.replayed().map(source.name()::equals).orElse(true)
            ? validator
            : validator.offTheRecord();
    if (source.origin() instanceof Origin.InTable table) {
      blame.onSource(
          source.name(),
          () -> table(source, table.connection(), input -> validate(source, input, into, frames)));
      return;
    }
    validate(
        source,
        blame.onSource(
            source.name(),
            () ->
                source.origin() instanceof Origin.InTopic topic
                    ? records(source, topic.connection())
                    : files(source, (Origin.InFiles) source.origin())),
        into,
        frames);
  }

  private void validate(SourceConfig source, Input read, Validator into, Frames frames) {
    Input input =
        blame.onSource(
            source.name(),
            () ->
                plan.replayed().equals(Optional.of(source.name()))
                    ? read.replayed(
                        source, plan, context, frames, schemas.dateOrders(source.name()))
                    : Optional.ofNullable(limits.get(source.name()))
                        .map(limit -> read.limited(source, limit, frames))
                        .orElse(read));

    Validation validation =
        blame.onSource(
            source.name(),
            () ->
                into.begin(source.name(), source.validation(), input.rows(), input.from(), frames));
    Runnable settle = () -> note(source, input, blame.onSource(source.name(), validation::settle));
    Optional<Dataset<Row>> passing =
        isValidatedInPassing(source, input)
            ? blame.onSource(source.name(), () -> validation.inPassing(input.complete()))
            : Optional.empty();
    if (passing.isPresent()) {
      unsettled.add(settle);
    } else {
      settle.run();
    }
    frames.add(source.name(), passing.orElseGet(validation::accepted), validation, source.shape());
    plan.replayed().filter(source.name()::equals).ifPresent(frames::keepOnlyAccepted);
  }

  /** Completes the validations that were left to the jobs of the outputs. */
  void settle() {
    List<Runnable> due = List.copyOf(unsettled);
    unsettled.clear();
    due.forEach(Runnable::run);
  }

  /**
   * Parsing text is costly enough to do only once. But the user's code may have effects, so it is
   * called only when its input is known to be good.
   */
  private boolean isValidatedInPassing(SourceConfig source, Input input) {
    return source.hasRecords()
        && plan.replayed().isEmpty()
        && input.from().mayHaveRows()
        && !context.config().isStream()
        && !context.config().hasClass();
  }

  /** A replay does without files that today's settings cannot read. */
  private Input files(SourceConfig source, Origin.InFiles origin) {
    try {
      return files(source, origin, plan.slice(source.name()));
    } catch (BadFileException e) {
      if (!plan.replayed().equals(Optional.of(source.name()))) {
        throw e;
      }
      return files(source, origin, plan.slice(source.name()).with(List.of()));
    }
  }

  private Input files(SourceConfig source, Origin.InFiles origin, Slice slice) {
    Integer limit = limits.get(source.name());
    FileReader.Reading reading =
        limit != null && origin.reading() instanceof RecordReading records
            ? records.first(Math.max(limit, ENOUGH_FOR_TYPES))
            : origin.reading();
    SparkSession spark = context.sparks().get();

    Optional<StructType> remembered = schemas.columns(source.name());
    StructType earlier = ownColumns(source, remembered.orElse(new StructType()));
    Optional<FileReader.Reading> inferring = reading.keeping(earlier);
    SourceRows rows =
        new SourceRows(
            source,
            inferring.orElse(reading).withDateOrders(schemas.dateOrders(source.name())),
            slice,
            context.zone());
    FileReader.Scan scan;
    try {
      scan =
          slice.files().isEmpty()
              ? rows.empty(spark, remembered)
              : rows.read(spark, origin.storage(context.storage()), remembered);
    } catch (BadFileException e) {
      throw source.validation().masks().byColumn().isEmpty() ? e : Discretion.reword(e);
    }
    StructType columns = Columns.data(scan.rows().schema());
    schemas.put(source.name(), columns, scan.dateOrders());
    scan.notes().entrySet().stream()
        .limit(MOST_FILE_NOTES)
        .forEach(
            note ->
                notes.add(
                    "source %s: %s: %s"
                        .formatted(
                            source.name(),
                            slice.files().get(note.getValue().index()).name(),
                            note.getKey())));
    if (inferring.isPresent() && ownColumns(source, columns).size() > earlier.size()) {
      notes.add(
          "source %s: later runs keep the inferred schema = \"%s\""
              .formatted(source.name(), Columns.ddl(ownColumns(source, columns))));
    }
    return new Input(
        scan.rows(),
        rows::withPathColumns,
        Provenance.of(slice),
        unread ->
            scan.unreadColumns()
                .get()
                .forEach(
                    (column, file) ->
                        unread.accept(column, slice.files().get(file.index()).name())));
  }

  /** Those that a field of text can hold, and that addColumns does not give. */
  private static StructType ownColumns(SourceConfig source, StructType columns) {
    return new StructType(
        Arrays.stream(columns.fields())
            .filter(
                field ->
                    Columns.find(source.added(), field.name()).isEmpty()
                        && ValueParser.canHold(field.dataType()))
            .toArray(StructField[]::new));
  }

  private Input records(SourceConfig source, Source.Connection connection) {
    Map<Integer, Range> ranges = plan.offsets(source.name());
    Source.Scan scan = connection.read(context.sparks().get(), ranges);
    return new Input(
        scan.rows(),
        UnaryOperator.identity(),
        Provenance.of(connection.topic(), ranges),
        unread ->
            scan.unreadColumns()
                .get()
                .forEach(column -> unread.accept(column, "topic " + connection.topic())));
  }

  /**
   * Has the rows scanned, and refuses them if a workflow was publishing into the table meanwhile.
   */
  private Input table(SourceConfig source, TableSource.Connection connection, Consumer<Input> scan)
      throws IOException {
    TableSource.Span span = plan.span(source.name());
    Map<String, String> variables = plan.variables(context.arguments());
    Map<Target, List<Mark.Name>> marksBefore = new HashMap<>();
    for (URI folder : connection.folders(context.sparks().get())) {
      Target target = new Target(context.storage(), new Path(folder));
      marksBefore.put(target, target.marks());
    }
    TableSource.Scan rows =
        connection
            .keepingBooleans(column -> schemas.wasBoolean(source.name(), column))
            .read(context.sparks().get(), span, variables);
    schemas.put(source.name(), Columns.data(rows.rows().schema()), Map.of());
    Input input =
        new Input(
            rows.rows(),
            UnaryOperator.identity(),
            Provenance.of(connection.describe(), span),
            unread -> {});
    try {
      scan.accept(input);
    } finally {
      rows.release().run();
    }
    for (Map.Entry<Target, List<Mark.Name>> before : marksBefore.entrySet()) {
      if (Mark.unfinished(before.getValue()).isPresent()
          || !before.getKey().marks().equals(before.getValue())) {
        throw new MillraceException(
            "A workflow was publishing into %s while source \"%s\" read %s. Let that finish, and run again."
                .formatted(
                    Storage.display(before.getKey().folder()),
                    source.name(),
                    connection.describe()));
      }
    }
    return input;
  }

  private void note(SourceConfig source, Input input, Tally tally) {
    input
        .unreadColumns()
        .accept(
            (column, place) ->
                notes.add(
                    "source %s: column \"%s\" of %s is not in the schema, and was not read"
                        .formatted(source.name(), column, place)));
    // Only after a first run can starting over repeat no row.
    if (plan.id() == 1
        && source.origin().incremental()
        && tally.read() > 0
        && tally.read() == tally.rejected()) {
      notes.add(
          "source %1$s: every row was rejected. If its %2$s or schema is wrong, fix that, and use \"millrace state move %1$s --drop\" to read it all again"
              .formatted(source.name(), input.from().topic() == null ? "format" : "valueFormat"));
    }
  }
}
