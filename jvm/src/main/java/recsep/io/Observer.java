package recsep.io;

import org.slf4j.LoggerFactory;

/** Hears what a read has to say beside its records. */
public interface Observer {
  Observer LOGGING = new Observer() {};

  default void warn(String text) {
    LoggerFactory.getLogger("recsep").warn(text);
  }

  /** How many more records were too long. */
  default void count(long skipped, long truncated) {}

  /** Asked ten times a second during a long call. It throws to end the read. */
  default void checkAlive() {}
}
