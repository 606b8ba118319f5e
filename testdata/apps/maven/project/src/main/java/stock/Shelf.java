package stock;

import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;

public class Shelf {
    private final Map<String, Integer> counts = new TreeMap<>();

    public int change(String item, int by) {
        if (counts.getOrDefault(item, 0) + by < 0) throw new IllegalStateException("too few of " + item);
        return counts.merge(item, by, Integer::sum);
    }

    public static void main(String[] args) throws IOException {
        try (var banner = Shelf.class.getResourceAsStream("banner.txt")) {
            banner.transferTo(System.out);
        }
        System.out.println(new Shelf().change("nails", 40));
    }
}
