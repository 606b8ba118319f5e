import java.util.*;

public class Basket {
    private final Map<String, Integer> counts = new TreeMap<>();

    /** The Go program supplies this. */
    static native long price(String item);

    void add(String item, int count) { counts.merge(item, count, Integer::sum); }

    long printBill() {
        long total = 0;
        for (var entry : counts.entrySet()) {
            long cents = entry.getValue() * price(entry.getKey());
            System.out.printf(Locale.ROOT, "%d x %-6s %5d%n", entry.getValue(), entry.getKey(), cents);
            total += cents;
        }
        return total;
    }
}
