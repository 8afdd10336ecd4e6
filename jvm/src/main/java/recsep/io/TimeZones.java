package recsep.io;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.LongStream;

/** The JVM's time zones, as recsep_time_zone wants them. */
final class TimeZones {
  private static final Instant FIRST = Instant.parse("0000-01-01T00:00:00Z");
  private static final int LAST_YEAR = 9999;
  private static final Map<ZoneId, long[]> KNOWN = new ConcurrentHashMap<>();

  private TimeZones() {}

  /** The changes, and then the offsets. */
  static long[] rulesOf(ZoneId zone) {
    return KNOWN.computeIfAbsent(zone, unused -> list(zone.getRules()));
  }

  private static long[] list(ZoneRules rules) {
    LongStream.Builder changes = LongStream.builder();
    LongStream.Builder offsets = LongStream.builder().add(rules.getOffset(FIRST).getTotalSeconds());
    for (ZoneOffsetTransition next = rules.nextTransition(FIRST);
        next != null && next.getDateTimeAfter().getYear() <= LAST_YEAR;
        next = rules.nextTransition(next.getInstant())) {
      // As in java.time, a time that is skipped or repeated has the earlier offset.
      changes.add(
          (next.isGap() ? next.getDateTimeAfter() : next.getDateTimeBefore())
              .toEpochSecond(ZoneOffset.UTC));
      offsets.add(next.getOffsetAfter().getTotalSeconds());
    }
    return LongStream.concat(changes.build(), offsets.build()).toArray();
  }
}
