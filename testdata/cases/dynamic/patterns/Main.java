import java.util.*;

/** Pattern switches and record patterns, which link through SwitchBootstraps. */
public class Main extends Check {
    sealed interface Shape {}
    record Circle(double radius) implements Shape {}
    record Pair(Shape left, Shape right) implements Shape {}
    enum Mark implements Shape { DOT, DASH }
    record Broken(int value) {
        public int value() { throw new ArithmeticException(); }
    }

    static String describe(Object o) {
        return switch (o) {
            case null -> "nothing";
            case Integer i when i > 9 -> "large " + i;
            case Integer i -> "small " + i;
            case int[] array -> "ints " + array.length;
            case Pair(Circle(var a), Circle(var b)) when a == b -> "twins";
            case Pair(var left, var right) -> describe(left) + " and " + describe(right);
            case Mark mark -> switch (mark) {
                case DOT -> "dot";
                case Mark other -> other.name();
            };
            case Broken(int value) -> "never";
            case CharSequence text -> "text " + text;
            default -> o.getClass().getSimpleName();
        };
    }

    static int weight(Shape shape) {
        return switch (shape) {
            case Mark.DOT -> 1;
            case Mark.DASH -> 3;
            case Circle circle -> (int) circle.radius();
            case Pair(Shape left, Shape right) -> weight(left) + weight(right);
        };
    }

    public static void main(String[] args) {
        Shape twins = new Pair(new Circle(2), new Circle(2)), mixed = new Pair(Mark.DOT, new Pair(Mark.DASH, twins));
        for (Object o : all(null, 4, 40, new int[3], twins, mixed, new StringBuilder("b"), 1L, new Broken(1))) t("describe", () -> describe(o));
        t("null", () -> weight(null));
        int sum = 0;
        for (int i = 0; i < 20_000; i++) sum += weight(i % 3 == 0 ? mixed : Mark.values()[i % 2]);
        p("hot", sum);
        p("sequenced", new LinkedHashSet<>(List.of(1, 2, 3)).reversed(), new TreeMap<>(Map.of("a", 1, "b", 2)).sequencedKeySet().getLast());
        Runnable lambda = () -> {};
        p("lambda's name", lambda.getClass().getName().replaceAll("0x\\p{XDigit}+", "ADDRESS"));
    }
}
