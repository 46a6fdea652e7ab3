package graftworker;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;

/**
 * What {@code Proxy} is to an interface, for a class: JUnit's listeners and filters are classes.
 * An overridden method takes at most one object, and returns nothing or a boolean.
 */
final class Subclass {
  private static final String HANDLER = "java/util/function/BiFunction";
  private static final String OBJECT = "Ljava/lang/Object;";
  private static final ClassValue<Class<?>[]> MADE =
      new ClassValue<Class<?>[]>() {
        @Override
        protected Class<?>[] computeValue(Class<?> parent) {
          return new Class<?>[1];
        }
      };

  private final ByteArrayOutputStream poolBytes = new ByteArrayOutputStream();
  private final DataOutputStream pool = new DataOutputStream(poolBytes);
  private int constants;

  private Subclass() {}

  /** One parent is always given the same method names. */
  static Object of(Class<?> parent, Reflect.Handler handler, String... methods) throws Exception {
    Class<?>[] made = MADE.get(parent);
    if (made[0] == null) {
      byte[] bytes = new Subclass().write(parent, Arrays.asList(methods));
      made[0] =
          new ClassLoader(parent.getClassLoader()) {
            Class<?> define() {
              return defineClass(null, bytes, 0, bytes.length);
            }
          }.define();
    }
    BiFunction<String, Object, Object> forward =
        (method, argument) -> {
          try {
            return handler.handle(method, new Object[] {argument});
          } catch (Throwable thrown) {
            throw Subclass.<RuntimeException>unchecked(thrown);
          }
        };
    Object instance = made[0].getConstructor().newInstance();
    made[0].getField("handler").set(instance, forward);
    return instance;
  }

  @SuppressWarnings("unchecked")
  private static <T extends Throwable> T unchecked(Throwable thrown) throws T {
    throw (T) thrown;
  }

  private byte[] write(Class<?> parent, List<String> names) throws IOException {
    int self = type("graftworker/Forwarding" + parent.getSimpleName());
    int base = type(parent.getName().replace('.', '/'));
    List<Method> methods = new ArrayList<>(Arrays.asList(parent.getDeclaredMethods()));
    methods.removeIf(method -> !names.contains(method.getName()));

    ByteArrayOutputStream bodyBytes = new ByteArrayOutputStream();
    DataOutputStream body = new DataOutputStream(bodyBytes);
    shorts(body, 0x21, self, base, 0);
    shorts(body, 1, 1, utf8("handler"), utf8("L" + HANDLER + ";"), 0);
    shorts(body, methods.size() + 1);
    int init = member(10, base, "<init>", "()V");
    // aload_0, invokespecial, return
    method(body, "<init>", "()V", 0x2a, 0xb7, init >> 8, init, 0xb1);
    int field = member(9, self, "handler", "L" + HANDLER + ";");
    int apply = member(11, type(HANDLER), "apply", "(" + OBJECT + OBJECT + ")" + OBJECT);
    int box = type("java/lang/Boolean");
    int unbox = member(10, box, "booleanValue", "()Z");
    for (Method method : methods) {
      int name = constant(8, utf8(method.getName()));
      int argument = method.getParameterCount() == 0 ? 0x01 : 0x2b;
      // aload_0, getfield, ldc_w, aconst_null or aload_1, invokeinterface
      int[] call = {
        0x2a, 0xb4, field >> 8, field, 0x13, name >> 8, name, argument, 0xb9, apply >> 8, apply, 3, 0
      };
      // return; or checkcast, invokevirtual, ireturn
      int[] end =
          method.getReturnType() == void.class
              ? new int[] {0xb1}
              : new int[] {0xc0, box >> 8, box, 0xb6, unbox >> 8, unbox, 0xac};
      int[] code = Arrays.copyOf(call, call.length + end.length);
      System.arraycopy(end, 0, code, call.length, end.length);
      MethodType signature =
          MethodType.methodType(method.getReturnType(), method.getParameterTypes());
      method(body, method.getName(), signature.toMethodDescriptorString(), code);
    }
    shorts(body, 0);

    ByteArrayOutputStream file = new ByteArrayOutputStream();
    shorts(new DataOutputStream(file), 0xcafe, 0xbabe, 0, 52, constants + 1);
    poolBytes.writeTo(file);
    bodyBytes.writeTo(file);
    return file.toByteArray();
  }

  private void method(DataOutputStream out, String name, String descriptor, int... code)
      throws IOException {
    shorts(out, 1, utf8(name), utf8(descriptor), 1, utf8("Code"));
    out.writeInt(12 + code.length);
    shorts(out, 3, 2);
    out.writeInt(code.length);
    for (int value : code) {
      out.writeByte(value);
    }
    shorts(out, 0, 0);
  }

  private int utf8(String text) throws IOException {
    pool.writeByte(1);
    pool.writeUTF(text);
    return ++constants;
  }

  private int type(String name) throws IOException {
    return constant(7, utf8(name));
  }

  private int member(int tag, int owner, String name, String descriptor) throws IOException {
    return constant(tag, owner, constant(12, utf8(name), utf8(descriptor)));
  }

  private int constant(int tag, int... references) throws IOException {
    pool.writeByte(tag);
    shorts(pool, references);
    return ++constants;
  }

  private static void shorts(DataOutputStream out, int... values) throws IOException {
    for (int value : values) {
      out.writeShort(value);
    }
  }
}
