package recsep.spark;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.apache.commons.lang3.ClassUtils;
import scala.PartialFunction;
import scala.Product;
import scala.Tuple2;
import scala.collection.immutable.$colon$colon;
import scala.collection.immutable.Nil$;
import scala.runtime.AbstractPartialFunction;

/**
 * Lets one build serve Scala 2.12 and 2.13. Their Seq is not the same class, so a method with a Seq
 * in its signature is called by name, and is overridden for both.
 */
final class Scala {
  private Scala() {}

  /** Takes an array, or one of Scala's collections or iterators. */
  @SuppressWarnings("unchecked")
  static <T> List<T> list(Object items) {
    if (items instanceof Object[]) {
      return new ArrayList<>(Arrays.asList((T[]) items));
    }
    scala.collection.Iterator<T> each =
        items instanceof scala.collection.Iterator
            ? (scala.collection.Iterator<T>) items
            : ((scala.collection.Iterable<T>) items).iterator();
    List<T> list = new ArrayList<>();
    while (each.hasNext()) {
      list.add(each.next());
    }
    return list;
  }

  /** What a method that takes nothing gives. */
  static <T> List<T> list(Object target, String method) {
    return list(call(target, method));
  }

  @SuppressWarnings("unchecked")
  static <T> scala.collection.immutable.List<T> seq(List<? extends T> items) {
    scala.collection.immutable.List<T> seq =
        (scala.collection.immutable.List<T>) (Object) Nil$.MODULE$;
    for (int i = items.size() - 1; i >= 0; i--) {
      seq = new $colon$colon<>(items.get(i), seq);
    }
    return seq;
  }

  /** Its keys go by any case, as Spark's options do. Null values are left out. */
  static Map<String, String> map(scala.collection.immutable.Map<String, String> options) {
    Map<String, String> map = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Tuple2<String, String> pair : Scala.<Tuple2<String, String>>list(options)) {
      if (pair._2() != null) {
        map.put(pair._1(), pair._2());
      }
    }
    return map;
  }

  /** Calls the public method that takes these arguments. A Class stands for its static methods. */
  static Object call(Object target, String name, Object... arguments) {
    Class<?> type = target instanceof Class ? (Class<?>) target : target.getClass();
    Class<?>[] given = ClassUtils.toClass(arguments);
    for (Method method : type.getMethods()) {
      if (method.getName().equals(name)
          && ClassUtils.isAssignable(given, method.getParameterTypes())) {
        try {
          return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
          throw raise(e.getCause());
        } catch (IllegalAccessException e) {
          throw raise(e);
        }
      }
    }
    throw new UnsupportedOperationException(
        "recsep does not know this version of Spark, which lacks " + type.getName() + "." + name);
  }

  static boolean has(Class<?> type, String method) {
    return Arrays.stream(type.getMethods()).anyMatch(one -> one.getName().equals(method));
  }

  /** Replaces the value of a `val`, wherever among the classes it was last defined. */
  static void setField(Object target, String name, Object value)
      throws ReflectiveOperationException {
    for (Class<?> type = target.getClass(); type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (field.getName().equals(name)) {
          field.setAccessible(true);
          field.set(target, value);
          return;
        }
      }
    }
    throw new NoSuchFieldException(name);
  }

  /** Those that a case class was made with, whose number changes between versions of Spark. */
  static Object[] argumentsOf(Product product) {
    Object[] arguments = new Object[product.productArity()];
    Arrays.setAll(arguments, product::productElement);
    return arguments;
  }

  static <T> PartialFunction<T, T> everywhere(UnaryOperator<T> change) {
    return new AbstractPartialFunction<T, T>() {
      @Override
      public boolean isDefinedAt(T unused) {
        return true;
      }

      @Override
      @SuppressWarnings("unchecked")
      public <A extends T, B> B applyOrElse(A node, scala.Function1<A, B> unused) {
        return (B) change.apply(node);
      }
    };
  }

  /** Throws any exception as it is, as Scala does: Spark goes by its class. */
  @SuppressWarnings("unchecked")
  static <E extends Throwable> RuntimeException raise(Throwable exception) throws E {
    throw (E) exception;
  }
}
