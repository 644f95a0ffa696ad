package dev.millrace.integration;

import java.util.List;
import org.junit.jupiter.api.Test;

class TestWorkflowSearchIT extends TestWorkflowTableContract {
  @Override
  public String place() {
    return "format = elasticsearch, url = \"%s\", index = %s".formatted(Search.url(), target);
  }

  @Override
  public List<String> realRows(String... columns) {
    return Search.documents(target).stream().map(it -> text(it, columns)).toList();
  }

  @Override
  public String nameAfterAnUpsertWithoutIt() {
    return "null";
  }

  @Test
  void whatNoIndexCanHoldIsRefused() {
    configure("select id, double('NaN') share from s", "");
    refuse("is NaN or infinite", "1,a,1");
    configure(ALL, "mode = upsert, key = id, latestBy = version");
    refuse("latestBy is null or negative", "1,a,-1");
  }
}
