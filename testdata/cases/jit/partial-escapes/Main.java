import java.util.*;
import java.util.function.*;

/** Objects that escape on some paths, meet at joins or are boxes, keep their identity and their contents. */
public class Main {
    record Point(int x, long y) {
        Point plus(int d) { return new Point(x + d, y - d); }
    }

    static final class Cell {
        int count;
        Object held;
    }

    static final Point ORIGIN = new Point(0, 0);
    static final Map<Integer, String> NAMES = new HashMap<>();
    static Object kept, other;
    static int effects;

    /** Never called while the code warms up, so each call is a deoptimization. */
    static long look(Object a, Object b) {
        System.gc();
        Check.p("  seen", text(a), text(b), a == b, a == kept, a == ORIGIN);
        return 1;
    }

    static String text(Object o) { return o instanceof Cell c ? c.count + ":" + text(c.held) : String.valueOf(o); }

    static long sometimes(int i, boolean rare) {
        Cell cell = new Cell();
        cell.count = i;
        effects++;
        if (i % 16 == 3) {
            cell.held = new Point(i, effects);
            kept = cell;
        }
        cell.count += 2;
        if (rare) look(cell, kept);
        return cell.count + (cell == kept ? 1000 : 0) + (kept instanceof Cell last ? last.count : 0);
    }

    static long inLoop(int i, boolean rare) {
        Cell cell = new Cell();
        for (int k = 0; k < (i & 7); k++) {
            cell.count += k;
            if (k == 6) kept = cell;
            if (rare && k > 4) look(cell, kept);
        }
        return cell.count;
    }

    static long carried(int i, boolean rare) {
        Point now = new Point(i, 1), before = now;
        for (int k = 0; k < (i & 7); k++) {
            before = now;
            if (k % 3 != 1) now = now.plus(k);
            if (rare) look(now, before);
        }
        if (i % 32 == 7) kept = now;
        return now.x() + before.y() + (now == before ? 100 : 0);
    }

    static long accumulated(int i, boolean rare) {
        Point sum = new Point(i, 1);
        for (int k = 0; k < (i & 7); k++) {
            if (k % 3 != 1) sum = sum.plus(k);
            if (rare && k == 4) look(sum, sum);
        }
        if (i % 32 == 7) kept = sum;
        return sum.x() + sum.y();
    }

    static long mixed(int i, boolean rare) {
        Point p = i % 3 == 0 ? ORIGIN : i % 3 == 1 ? new Point(i, 5) : null;
        if (rare) look(p, p);
        return p == null ? -1 : p == ORIGIN ? -2 : p.x() + p.y();
    }

    static long aliased(int i, boolean rare) {
        Cell a = new Cell(), b = new Cell();
        Cell chosen = i % 2 == 0 ? a : b;
        chosen.count = i;
        if (rare) look(chosen, a);
        return a.count * 3L + b.count;
    }

    static long optional(int i, boolean rare) {
        Optional<Integer> length = Optional.ofNullable(NAMES.get(i % 400 - 150)).map(String::length);
        if (rare) look(length, Optional.empty());
        return length.filter(n -> n > 2).orElse(300);
    }

    static long boxes(int i, boolean rare) {
        Long total = 0L;
        for (int k = 0; k < (i & 7); k++) total += k * (i % 3) * 9;
        Integer number = i % 300 - 150, same = number, again = i % 300 - 150;
        Character letter = (char) (i % 200);
        Short small = (short) -(i % 200);
        if (rare) {
            look(total, Long.valueOf(total.longValue()));
            look(number, same);
            look(letter, Character.valueOf(letter.charValue()));
            look(small, Short.valueOf(small.shortValue()));
        }
        return total + (number == same ? 1 : 0) + (number == again ? 2 : 0) + ((Object) letter == other ? 4 : 0);
    }

    /** Boxes of one number are one object only if it is cached, in whatever order they are found to be virtual. */
    static long comparedBoxes(int i, boolean rare) {
        Integer first = i % 400, merged = 3;
        Object unrelated = new Cell();
        long same = 0;
        for (int k = 0; k < (i & 3); k++) {
            if (first.equals(merged)) same += first == merged ? 1 : 100;
            else merged = i % 400;
        }
        if (rare) look(first, merged);
        return same + (first == unrelated ? 7 : 0);
    }

    /** Its constructor is too long to be inlined at a rare call. */
    record Total(int sum) {
        Total {
            if (sum < -1 || sum > 1000 && sum % 7 == 0 || sum > 2000 && sum % 11 == 0) throw new Error("sum " + sum);
        }
    }

    static final RuntimeException USUAL = new RuntimeException();

    static int seldomSum(int i) {
        int sum = 1;
        for (int k = 0; k < (i & 7); k++) sum += k;
        if (i % 17 != 0) throw USUAL;
        return sum;
    }

    /** The object is made before a loop, and its final field is set by a call after it. */
    static long unfinished(int i, boolean rare) {
        try {
            return new Total(seldomSum(i)).sum();
        } catch (RuntimeException e) {
            return -1;
        }
    }

    static Cell grow(int depth) {
        Cell cell = new Cell();
        cell.held = depth == 0 ? null : new Object[] {grow(depth - 1), grow(depth - 1)};
        cell.count = ++effects;
        return cell;
    }

    static long filledLate(int i, boolean rare) { return grow(i & 3).count; }

    /** The function is known only once its holder has been read back, and then it throws to a handler. */
    static long lateTarget(int i, boolean rare) {
        Cell cell = new Cell();
        IntUnaryOperator divide = n -> 1000 / (rare ? 0 : n | 1);
        cell.held = divide;
        try {
            synchronized (cell) {
                return apply(cell, i);
            }
        } catch (ArithmeticException e) {
            Check.p("  caught in", e.getStackTrace()[1].getMethodName(), Thread.holdsLock(cell));
            return -1;
        }
    }

    static int apply(Cell cell, int i) { return ((IntUnaryOperator) cell.held).applyAsInt(i); }

    interface Sample { long run(int i, boolean rare); }

    static void check(String name, Sample sample) {
        long sum = 0;
        for (int round = 0; round < 3; round++) {
            for (int i = 0; i < 12_000; i++) sum = sum * 31 + sample.run(i, false);
            Check.p(name, sum, sample.run(7 + 156 * round + round % 2, true), effects, text(kept));
        }
    }

    public static void main(String[] args) {
        for (int i = -140; i < 200; i += 3) NAMES.put(i, "n" + i);
        other = Character.valueOf('a');
        for (IntUnaryOperator f : List.<IntUnaryOperator>of(n -> n, n -> -n, n -> ~n, n -> 1)) {
            Cell cell = new Cell();
            cell.held = f;
            for (int i = 0; i < 500; i++) effects += apply(cell, i);
        }
        check("sometimes", Main::sometimes);
        check("in a loop", Main::inLoop);
        check("carried", Main::carried);
        check("accumulated", Main::accumulated);
        check("mixed", Main::mixed);
        check("aliased", Main::aliased);
        check("optional", Main::optional);
        check("boxes", Main::boxes);
        check("compared boxes", Main::comparedBoxes);
        check("unfinished", Main::unfinished);
        check("filled late", Main::filledLate);
        check("late target", Main::lateTarget);
    }
}
