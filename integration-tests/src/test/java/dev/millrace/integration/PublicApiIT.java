package dev.millrace.integration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testing.Project;
import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.model.AccessModifier;
import japicmp.model.JApiClass;
import japicmp.model.JApiCompatibilityChange;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compares the API that the manual documents with that of the last release, by japicmp. */
class PublicApiIT {
  private static final Pattern DOCUMENTED =
      Pattern.compile(
          "dev\\.millrace\\.([A-Z]\\w*|testkit\\.(?!CrashingRun)\\w+|spi\\.(source|output)\\.\\w+"
              + "|spi\\.(FileReader|FileWriter|Task|VariableFunction|Format|Option|Settings|InputFile|BadFileException)"
              + "|support\\.(Storage|Secret|WholeFile|records\\.Record(Reading|Format|Reader)|typed\\.TypedReader)"
              + "|validation\\.(Columns|Problem)|tasks\\.files\\.CopyHook)(\\$.*)?");

  @Test
  void everyBreakIsDeliberate(@TempDir Path folder) throws IOException {
    File released = folder.resolve("released.jar").toFile();
    ToolProvider.findFirst("jar")
        .orElseThrow()
        .run(
            System.out,
            System.err,
            "cf",
            released.toString(),
            "-C",
            LastRelease.classes().toString(),
            ".");
    List<JApiCmpArchive> today =
        Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator, -1))
            .filter(entry -> entry.matches(".*/framework-[^/]*(?<!-tests)\\.jar"))
            .map(jar -> new JApiCmpArchive(new File(jar), "today"))
            .toList();
    JarArchiveComparatorOptions options = new JarArchiveComparatorOptions();
    options.setAccessModifier(AccessModifier.PROTECTED);
    options.getClassPathEntries().addAll(LastRelease.libraries());
    options.getIgnoreMissingClasses().setIgnoreAllMissingClasses(true);

    List<JApiClass> classes =
        new JarArchiveComparator(options)
            .compare(List.of(new JApiCmpArchive(released, "released")), today).stream()
                .filter(type -> DOCUMENTED.matcher(type.getFullyQualifiedName()).matches())
                .toList();

    assertThat(classes).hasSizeGreaterThan(50);
    assertThat(classes.stream().flatMap(PublicApiIT::breaksOf))
        .as("Each break needs a line in this file, and an upgrade step in CHANGELOG.md")
        .containsExactlyInAnyOrderElementsOf(
            Files.readAllLines(Project.ROOT.resolve("config/api-breaks.txt")));
  }

  /** A break of a whole class stands for those of its members. */
  private static Stream<String> breaksOf(JApiClass type) {
    String name = type.getFullyQualifiedName();
    List<String> ofClass = describe(name, type.getCompatibilityChanges()).toList();
    return !ofClass.isEmpty()
        ? ofClass.stream()
        : Stream.of(
                type.getMethods().stream()
                    .flatMap(
                        it -> describe(name + "#" + it.getName(), it.getCompatibilityChanges())),
                type.getConstructors().stream()
                    .flatMap(it -> describe(name + "#new", it.getCompatibilityChanges())),
                type.getFields().stream()
                    .flatMap(
                        it -> describe(name + "#" + it.getName(), it.getCompatibilityChanges())))
            .flatMap(it -> it);
  }

  private static Stream<String> describe(String member, List<JApiCompatibilityChange> changes) {
    return changes.stream()
        .filter(it -> !it.isBinaryCompatible() || !it.isSourceCompatible())
        .map(it -> member + " " + it.getType());
  }
}
