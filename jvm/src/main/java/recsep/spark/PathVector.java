package recsep.spark;

import java.util.function.Supplier;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.types.UTF8String;

/** The path of each batch's file, or of its member of an archive. */
final class PathVector extends ConstantVector {
  private final String file;
  private final Supplier<String> member;
  private String lastMember;

  PathVector(DataType type, Path file, Supplier<String> member) {
    super(type, null);
    this.file = file.toString();
    this.member = member;
  }

  @Override
  void refresh(int count) {
    super.refresh(count);
    if (!member.get().equals(lastMember)) {
      lastMember = member.get();
      value = UTF8String.fromString(file + lastMember);
    }
  }
}
