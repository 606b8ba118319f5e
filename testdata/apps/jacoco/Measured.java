import java.util.List;
import java.util.stream.IntStream;

public class Measured {
    interface Priced {
        int cents();

        default boolean free() {
            return cents() == 0;
        }
    }

    enum Size { SMALL, LARGE, HUGE }

    static int steps(long n) {
        int steps = 0;
        while (n != 1) {
            n = n % 2 == 0 ? n / 2 : 3 * n + 1;
            if (n < 0) throw new ArithmeticException();
            steps++;
        }
        return steps;
    }

    static String name(Size size) {
        switch (size) {
            case SMALL: return "small";
            case LARGE: return "large";
            default: return "other";
        }
    }

    static int parse(String text) {
        try {
            return Integer.parseInt(text);
        } catch (NumberFormatException e) {
            return -1;
        }
    }

    static void never() {
        System.out.println("never");
    }

    public static void main(String[] args) {
        System.out.println(IntStream.range(1, 100_000).parallel().map(Measured::steps).max());
        System.out.println(name(Size.SMALL) + " " + name(Size.HUGE) + " " + parse("x"));
        for (Priced item : List.<Priced>of(() -> 5, () -> 7)) System.out.println(item.free());
    }
}
