import java.lang.reflect.Field;
import java.nio.*;
import sun.misc.Unsafe;

/** sun.misc.Unsafe on fields, arrays and native memory. */
public class Main extends Check {
    static class Fields {
        static Object shared = "first";
        static int number = 3;
        boolean z = true; byte b = -1; char c = 'c'; short s = -2; int i = 4; long j = 5; float f = 6; double d = 7; Object o = "o";
    }
    static class Lazy { static { p("Lazy initialised"); } }

    static Unsafe u;

    static long offset(String name) throws Exception { return u.objectFieldOffset(Fields.class.getDeclaredField(name)); }

    public static void main(String[] args) throws Exception {
        Field theUnsafe = Unsafe.class.getDeclaredField("theUnsafe");
        theUnsafe.setAccessible(true);
        u = (Unsafe) theUnsafe.get(null);
        Fields x = new Fields();
        p("plain", u.getBoolean(x, offset("z")), u.getByte(x, offset("b")), u.getChar(x, offset("c")), u.getShort(x, offset("s")), u.getFloat(x, offset("f")), u.getDouble(x, offset("d")));
        u.putBooleanVolatile(x, offset("z"), false);
        u.putByteVolatile(x, offset("b"), (byte) -9);
        u.putCharVolatile(x, offset("c"), '\uffff');
        u.putShortVolatile(x, offset("s"), (short) -8);
        u.putFloatVolatile(x, offset("f"), -0f);
        u.putDoubleVolatile(x, offset("d"), .1);
        p("volatile", x.z, x.b, x.c, x.s, u.getFloatVolatile(x, offset("f")), u.getDoubleVolatile(x, offset("d")));
        p("atomic", u.getAndAddInt(x, offset("i"), 2), u.compareAndSwapLong(x, offset("j"), 4, 0), u.getAndSetLong(x, offset("j"), -1), u.getAndSetObject(x, offset("o"), x), x.i, x.j, x.o == x);
        Field shared = Fields.class.getDeclaredField("shared"), number = Fields.class.getDeclaredField("number");
        u.putObject(u.staticFieldBase(shared), u.staticFieldOffset(shared), new StringBuilder("second"));
        System.gc();
        p("statics", Fields.shared, u.getInt(u.staticFieldBase(number), u.staticFieldOffset(number)));
        p("no constructor", ((Fields) u.allocateInstance(Fields.class)).o, u.allocateInstance(Lazy.class) != null);
        for (Class<?> c : new Class<?>[] {Runnable.class, Number.class, int[].class, int.class, Class.class}) t("instance of " + c, () -> u.allocateInstance(c));
        p("arrays", u.getLong(new long[] {1, 2}, Unsafe.ARRAY_LONG_BASE_OFFSET + 8L), u.getObject(new Object[] {0, "one"}, (long) Unsafe.ARRAY_OBJECT_BASE_OFFSET + Unsafe.ARRAY_OBJECT_INDEX_SCALE));

        long memory = u.allocateMemory(13);
        u.setMemory(memory, 13, (byte) 7);
        u.putInt(memory + 1, 0x01020304);
        memory = u.reallocateMemory(memory, 1 << 22);
        byte[] bytes = new byte[13];
        u.copyMemory(null, memory, bytes, Unsafe.ARRAY_BYTE_BASE_OFFSET, 13);
        u.freeMemory(memory);
        p("native", bytes, u.allocateMemory(0), u.addressSize());
        t("too much", () -> u.allocateMemory(Long.MAX_VALUE / 2));
        ByteBuffer direct = ByteBuffer.allocateDirect(64);
        direct.asLongBuffer().put(new long[] {1, 2, 3, 4, 5, 6, 7, 8});
        p("swapped", direct.get(7), direct.order(ByteOrder.LITTLE_ENDIAN).getLong(8));
        for (int i = 0; i < 200; i++) ByteBuffer.allocateDirect(1 << 20);
        p("direct buffers are freed");
        v("throw", () -> u.throwException(new java.io.IOException()));
    }
}
