import java.util.List;

/** Concatenations and records' toString: every kind of piece, in every place and in both coders. */
public class Main {
    record Empty() {}

    record Every(boolean z, byte b, short s, char c, int i, long l, float f, double d, String text, Object o) {}

    record Gr\u00f6\u00dfe\u03a9(int \u03b1, List<Empty> list) {}

    record Pair(Object first, Object second) {}

    /** Prints as null, and says when it is asked. */
    record Loud(String name) {
        @Override
        public String toString() {
            System.out.println("asked " + name);
            if (name.equals("failing")) throw new IllegalStateException(name);
            return null;
        }
    }

    static String mixed(char c, int i, long l, String text, double d, boolean z) {
        return (c + "|") + (i + "" + l) + ("<" + text + d + z + ">") + (l + "\u20ac") + ("\u00e9" + i + c) + (text + i);
    }

    public static void main(String[] args) {
        record Local(Pair pair, int[] none) {}
        Check.p("empty", new Empty().toString());
        Check.p("least", new Every(false, Byte.MIN_VALUE, Short.MIN_VALUE, '\0', Integer.MIN_VALUE, Long.MIN_VALUE,
                Float.NaN, -0.0, null, null).toString());
        Check.p("wide", new Every(true, (byte) 1, (short) 2, '\u20ac', 3, 4, 5.5f, 1e300, "\ud83d", 'x').toString());
        Check.p("names", new Gr\u00f6\u00dfe\u03a9(1, List.of(new Empty())).toString());
        Check.p("local", new Local(new Pair("", new Pair(1L, 2f)), null).toString());
        Check.t("null text", () -> new Pair(new Loud("only"), 1).toString());
        Check.t("failing", () -> new Pair(1, new Loud("failing")).toString());

        String[] texts = {"", null, "plain", "\u00ff", "\u0100"};
        int hash = 0;
        for (int n = 0; n < 3000; n++) {
            long power = (long) Math.pow(10, n % 19) - n % 2;
            String text = mixed((char) (n % 300), (int) power * (1 - n % 3), -power, texts[n % 5], n / 8.0, n % 7 == 0);
            hash = 31 * hash + text.hashCode();
            // A string in the wrong coder equals no other.
            if (!text.equals(new String(text.toCharArray()))) Check.p("coder", n);
            if (n % 599 == 0) Check.p("mixed", text);
        }
        Check.p("hash", hash);
    }
}
