package dev.millrace.spi;

import java.util.concurrent.Callable;

/**
 * A further command of {@code millrace}. Its class has picocli's annotations, and it gives the exit
 * code. An {@link dev.millrace.InvalidConfigException} is printed, and gives 2.
 */
public interface Command extends Callable<Integer> {}
