package dev.millrace.integration;

import dev.millrace.testkit.OutputContract;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;

class SearchOutputContractIT extends OutputContract {
  private final String index = "c" + UUID.randomUUID().toString().replace("-", "");

  @Override
  protected String settings(Path folder) {
    return "format = elasticsearch, url = \"%s\", index = %s".formatted(Search.url(), index);
  }

  @Override
  protected List<Integer> publishedIds(Path folder) throws Exception {
    return Search.documents(index).stream().map(document -> document.get("id").asInt()).toList();
  }
}
