import java.lang.instrument.ClassDefinition;
import java.nio.charset.StandardCharsets;

/** Redefines a class more often than a method may be optimized for any other reason. */
public class Reloader {
    static class Word { static int length() { return "one".length(); } }

    static long hot() {
        long sum = 0;
        for (int i = 0; i < 100; i++) sum += Word.length();
        return sum;
    }

    public static void main(String[] args) throws Exception {
        byte[] file = Reloader.class.getResourceAsStream("Reloader$Word.class").readAllBytes();
        String text = new String(file, StandardCharsets.ISO_8859_1);
        byte[][] files = {text.replace("\0\3one", "\0\4four").getBytes(StandardCharsets.ISO_8859_1), file};
        long sum = 0;
        for (int round = 0; round < 60; round++) {
            Spy.tool.redefineClasses(new ClassDefinition(Word.class, files[round % 2]));
            for (int i = 0; i < 50; i++) sum += hot();
        }
        System.out.println("sum=" + sum);
    }
}
