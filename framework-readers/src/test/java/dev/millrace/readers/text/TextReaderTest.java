package dev.millrace.readers.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.ZstdOutputStream;
import dev.millrace.readers.Records;
import dev.millrace.spi.BadFileException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TextReaderTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(longs = {1, 1000})
  void eachLineThatIsNotBlankIsOneValue(long splitSize) throws IOException {
    Path file = Files.writeString(folder.resolve("a.txt"), "title\na,\"b\r\n\n# note\r c ");

    Records.Result result =
        Records.read(new TextReader(), "skipLines = 1, comment = \"#\"", file, splitSize);

    assertThat(result.rows()).containsExactly("a,\"b", " c ");
    assertThat(result.records()).extracting(Records.Read::line).containsExactly(2L, 5L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"gz", "GZ", "bz2", "deflate", "snappy", "lz4", "zst"})
  void compressedFileIsReadByItsEndingAndRefusedIfCutShort(String ending) throws IOException {
    List<String> lines = new Random(1).longs(2000).mapToObj(Long::toString).toList();
    Path file = folder.resolve("a.txt." + ending);
    var codec =
        new CompressionCodecFactory(new Configuration())
            .getCodec(new org.apache.hadoop.fs.Path("a." + ending.toLowerCase(Locale.ROOT)));
    try (OutputStream stored = Files.newOutputStream(file);
        OutputStream out =
            ending.equals("zst")
                ? new ZstdOutputStream(stored)
                : codec.createOutputStream(stored)) {
      out.write(String.join("\n", lines).getBytes(UTF_8));
    }
    assertThat(Records.read(new TextReader(), "", file, 100).rows()).isEqualTo(lines);

    Files.write(file, Arrays.copyOf(Files.readAllBytes(file), (int) Files.size(file) / 2));

    assertThatThrownBy(() -> Records.read(new TextReader(), "", file, 100))
        .isInstanceOf(BadFileException.class);
  }
}
