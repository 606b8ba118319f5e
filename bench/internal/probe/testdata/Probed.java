import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.IntUnaryOperator;

public class Probed {
    static int sum() {
        int s = 0;
        for (int i = 0; i < 10; i++) s += i;
        return s;
    }

    static final class Box {
        int value = 7;

        int value() { return value; }
    }

    static final class Lazy {
        static int seed = sum();
    }

    static final class Unloaded {}

    static final boolean OFF = Boolean.getBoolean("off");

    // Each of these ends a trace early, or runs in place of other bytecodes.
    static long mixed() {
        long total = Lazy.seed;
        List<Box> boxes = new ArrayList<>();
        for (int i = 0; i < 40; i++) boxes.add(i % 8 == 7 ? null : new Box());
        IntUnaryOperator twice = x -> 2 * x;
        for (Box box : boxes) {
            try {
                total += twice.applyAsInt(box.value());
            } catch (NullPointerException e) {
                Object nothing = box;
                total += nothing instanceof Unloaded ? 1 : 2;
            }
            if (OFF) total = 0;
            switch ((int) (total & 3)) {
                case 0 -> total += Math.max(total, 3) / 2;
                case 1 -> total += (long) Math.sqrt(total);
                case 2 -> total += ("n" + total).length();
                default -> total += new int[2][3].length;
            }
            synchronized (boxes) {
                do total--; while (total % 5 == 0);
            }
        }
        for (int n : Set.of(1, 2, 3, 4, 5, 6, 7, 8, 9)) {
            if (n == 5) break;
        }
        return total;
    }

    static int powers() {
        int power = 1;
        for (int i = 0; i < 20; i++) power = power * 3;
        return power;
    }

    static int lastly() {
        int base = 999;
        return base * 999;
    }

    static long clock() {
        long now = System.nanoTime();
        for (int i = 0; i < 2; i++) now++;
        return now;
    }

    static void dice() {
        long bits = System.nanoTime();
        for (int i = 0; i < 64; i++) {
            if ((bits >> i & 1) == 0) sum();
        }
    }

    static int markup() {
        String text = "</script><b>\u001b[2J";
        return text.length();
    }

    static int fails() { throw new IllegalStateException("no"); }

    static void forever() {
        while (true) sum();
    }

    static int twin(int a) { return a; }

    static long twin(long a) { return a; }

    public static void main(String[] args) throws InterruptedException {
        Thread worker = new Thread(() -> {
            for (int i = 0; i < 1000; i++) sum();
        });
        worker.start();
        worker.join();
        System.out.print("done");
    }
}
