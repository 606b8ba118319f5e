import java.lang.instrument.ClassDefinition;
import java.nio.charset.StandardCharsets;

/** Gives methods that the VM knows by name other bodies, under a caller that is running. */
public class Intrinsics {
    /** Math's methods call StrictMath's of the same name, so they now call this class's. */
    static void redefineMath() throws Exception {
        byte[] file = Math.class.getResourceAsStream("Math.class").readAllBytes();
        String text = new String(file, StandardCharsets.ISO_8859_1).replace("\0\24java/lang/StrictMath", "\0\12Intrinsics");
        Spy.tool.redefineClasses(new ClassDefinition(Math.class, text.getBytes(StandardCharsets.ISO_8859_1)));
    }

    public static double sqrt(double x) { return 1; }

    public static double pow(double x, double y) { return 2; }

    public static void main(String[] args) throws Exception {
        final int times = 30_000;
        long roots = 0, powers = 0;
        for (int i = 0; i < 2 * times; i++) {
            if (i == times) redefineMath();
            roots += Math.sqrt(64);
            powers += Math.pow(2, 3);
        }
        System.out.println("roots=" + roots / times + " powers=" + powers / times);
    }
}
