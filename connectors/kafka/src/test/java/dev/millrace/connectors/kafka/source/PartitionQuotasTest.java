package dev.millrace.connectors.kafka.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.OffsetRange;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class PartitionQuotasTest {
  @Test
  void sharesKeepBothLimitsMakeProgressAndAdvanceTogether() {
    Random random = new Random(1);
    for (int trial = 0; trial < 2000; trial++) {
      Map<Integer, OffsetRange> waiting = new TreeMap<>();
      for (int partition = random.nextInt(6); partition >= 0; partition--) {
        waiting.put(partition, new OffsetRange(7, 7 + random.nextInt(1 << random.nextInt(12))));
      }
      long limit = 1 + random.nextInt(1 << random.nextInt(14));
      long most = 1 + random.nextInt(1 << random.nextInt(12));

      Map<Integer, OffsetRange> taken = PerPartitionOffsetLimits.of(waiting, limit, most);

      long all = PerPartitionOffsetLimits.size(waiting);
      assertThat(PerPartitionOffsetLimits.size(taken)).isBetween(Math.min(all, 1), limit);
      waiting.forEach(
          (partition, range) -> {
            OffsetRange share = taken.getOrDefault(partition, new OffsetRange(7, 7));
            assertThat(share.from()).isEqualTo(7);
            assertThat(share.size()).isBetween(0L, Math.min(most, range.size()));
            double even =
                (double) PerPartitionOffsetLimits.size(taken) * range.size() / Math.max(all, 1);
            assertThat(Math.abs(share.size() - even)).isLessThanOrEqualTo(2);
          });
    }
  }
}
