package recsep.spark;

import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.util.SerializableConfiguration;
import scala.collection.AbstractIterator;
import scala.runtime.AbstractFunction1;

/** What Spark calls for each split. It gives batches, or rows where the plan cannot take those. */
final class SplitReader
    extends AbstractFunction1<PartitionedFile, scala.collection.Iterator<InternalRow>>
    implements Serializable {
  private static final long serialVersionUID = 1;

  /** A split that is open. */
  interface Batches extends Layout.Refill, Closeable {}

  interface Opener extends Serializable {
    /** Adds a vector for each column of the file. Returns null if there is nothing to read. */
    Batches open(Configuration conf, PartitionedFile split, List<ReadOnlyVector> vectors)
        throws IOException;
  }

  private final Opener opener;
  private final Broadcast<SerializableConfiguration> conf;
  private final StructType required;
  private final StructType partitions;
  private final boolean givesBatches;

  /**
   * Making one costs more than a small file does. A task may have two splits open, so it is lent.
   */
  private transient UnsafeProjection spareProjection;

  SplitReader(
      Opener opener,
      Broadcast<SerializableConfiguration> conf,
      StructType required,
      StructType partitions,
      boolean givesBatches) {
    this.opener = opener;
    this.conf = conf;
    this.required = required;
    this.partitions = partitions;
    this.givesBatches = givesBatches;
  }

  @Override
  @SuppressWarnings("unchecked") // this is how a file format gives batches
  public scala.collection.Iterator<InternalRow> apply(PartitionedFile split) {
    return (scala.collection.Iterator<InternalRow>) (Object) new Items(split);
  }

  private synchronized UnsafeProjection borrowProjection() {
    UnsafeProjection spare = spareProjection;
    spareProjection = null;
    if (spare != null) {
      return spare;
    }
    List<DataType> types = new ArrayList<>();
    for (StructType schema : new StructType[] {required, partitions}) {
      for (StructField field : schema.fields()) {
        types.add(field.dataType());
      }
    }
    return UnsafeProjection.create(types.toArray(new DataType[0]));
  }

  private synchronized void giveBack(UnsafeProjection projection) {
    spareProjection = projection;
  }

  /** Spark closes it at the end of the split, or of the task. */
  private final class Items extends AbstractIterator<Object> implements Closeable {
    private final List<ReadOnlyVector> vectors = new ArrayList<>();
    private final ColumnarBatch batch;
    private Batches batches;
    private UnsafeProjection projection;
    private Iterator<?> left = Collections.emptyIterator();

    Items(PartitionedFile split) {
      try {
        batches = opener.open(conf.value().value(), split, vectors);
      } catch (IOException e) {
        throw Scala.raise(e);
      }
      for (int i = 0; i < partitions.size(); i++) {
        DataType type = partitions.fields()[i].dataType();
        InternalRow values = split.partitionValues();
        vectors.add(new ConstantVector(type, values.isNullAt(i) ? null : values.get(i, type)));
      }
      batch = new ColumnarBatch(vectors.toArray(new ColumnVector[0]));
    }

    @Override
    public boolean hasNext() {
      try {
        while (!left.hasNext() && batches != null) {
          refill();
        }
      } catch (IOException e) {
        throw Scala.raise(e);
      }
      return left.hasNext();
    }

    private void refill() throws IOException {
      int count = batches.next();
      if (count < 0) {
        close();
      } else if (count > 0) {
        vectors.forEach(vector -> vector.refresh(count));
        batch.setNumRows(count);
        left = givesBatches ? Collections.singleton(batch).iterator() : batch.rowIterator();
      }
    }

    @Override
    public Object next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      if (givesBatches) {
        return left.next();
      }
      projection = projection == null ? borrowProjection() : projection;
      return projection.apply((InternalRow) left.next());
    }

    @Override
    public void close() throws IOException {
      if (projection != null) {
        giveBack(projection);
        projection = null;
      }
      Batches closing = batches;
      batches = null;
      if (closing != null) {
        closing.close();
      }
    }
  }
}
