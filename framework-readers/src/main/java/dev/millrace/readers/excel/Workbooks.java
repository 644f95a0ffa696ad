package dev.millrace.readers.excel;

import com.github.pjfanning.xlsx.StreamingReader;
import dev.millrace.spi.BadFileException;
import dev.millrace.spi.InputFile;
import dev.millrace.support.Storage;
import java.io.IOException;
import java.io.InputStream;
import org.apache.poi.hssf.usermodel.HSSFWorkbook;
import org.apache.poi.poifs.filesystem.FileMagic;
import org.apache.poi.poifs.filesystem.POIFSFileSystem;
import org.apache.poi.ss.usermodel.Date1904Support;
import org.apache.poi.ss.usermodel.Workbook;

/** Opens workbooks. An xlsx is streamed, and an xls, which is small, is held in memory. */
final class Workbooks {
  private Workbooks() {}

  static Workbook open(Storage storage, InputFile file) throws IOException {
    try (InputStream in = FileMagic.prepareToCheckMagic(storage.openContent(file.path()))) {
      return switch (FileMagic.valueOf(in)) {
        case OOXML -> streamed(in);
        case OLE2 -> old(new POIFSFileSystem(in), file);
        default ->
            throw new BadFileException(
                file.uri(),
                "it is no Excel workbook, whatever its name. Save it as xlsx, or check format");
      };
    }
  }

  static boolean countsFrom1904(Workbook book) {
    return book instanceof HSSFWorkbook old
        ? old.getInternalWorkbook().isUsing1904DateWindowing()
        : ((Date1904Support) book).isDate1904();
  }

  /**
   * The library copies the stream to a temporary file, which it deletes when the workbook is
   * closed.
   */
  private static Workbook streamed(InputStream in) {
    return StreamingReader.builder().rowCacheSize(1).setReadSharedFormulas(false).open(in);
  }

  private static Workbook old(POIFSFileSystem parts, InputFile file) throws IOException {
    if (parts.getRoot().hasEntry("EncryptedPackage")) {
      throw new BadFileException(file.uri(), "it has a password. Save it without one");
    }
    return new HSSFWorkbook(parts);
  }
}
