package dev.millrace.internal.catalyst.stream;

import org.apache.spark.util.AccumulatorV2;

/** Brings the late rows that tasks find to the driver. */
final class LateRowAccumulator extends AccumulatorV2<DroppedLateRows, DroppedLateRows> {
  private DroppedLateRows rows = new DroppedLateRows();

  @Override
  public boolean isZero() {
    return rows.count() == 0;
  }

  @Override
  public AccumulatorV2<DroppedLateRows, DroppedLateRows> copy() {
    LateRowAccumulator copy = new LateRowAccumulator();
    copy.add(rows);
    return copy;
  }

  @Override
  public void reset() {
    rows = new DroppedLateRows();
  }

  @Override
  public void add(DroppedLateRows more) {
    rows.addAll(more);
  }

  @Override
  public void merge(AccumulatorV2<DroppedLateRows, DroppedLateRows> other) {
    add(other.value());
  }

  @Override
  public DroppedLateRows value() {
    return rows;
  }
}
