package dev.millrace.internal.config;

import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigIncludeContext;
import com.typesafe.config.ConfigIncluder;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigParseOptions;
import java.io.File;

/** Lets a text that is in no file include the files of a folder. */
record HoconFolderIncluder(File folder) implements ConfigIncluder {
  @Override
  public ConfigIncluder withFallback(ConfigIncluder fallback) {
    return this;
  }

  @Override
  public ConfigObject include(ConfigIncludeContext context, String what) {
    File file = folder.toPath().resolve(what).toFile();
    return ConfigFactory.parseFileAnySyntax(
            file,
            ConfigParseOptions.defaults().setAllowMissing(context.parseOptions().getAllowMissing()))
        .root();
  }
}
