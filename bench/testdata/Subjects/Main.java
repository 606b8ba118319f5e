/** Targets that go right, and wrong in each way. */
public class Main {
    static int calls;

    static long sum() {
        long sum = 0;
        for (int i = 0; i < 1000; i++) sum += i;
        System.out.println("toslab failure this is only the target's own output");
        return sum;
    }

    static void throwing() {
        throw new IllegalStateException("no <b>luck</b>");
    }

    static void exiting() {
        System.exit(0);
    }

    static int changing() {
        return calls++;
    }

    /** Right on HotSpot, which has no such property, and wrong where a side sets it. */
    static String swayed() {
        return System.getProperty("answer", "right");
    }

    static void stuck() throws InterruptedException {
        Thread.sleep(Long.MAX_VALUE);
    }

    public static void main(String[] args) {
        System.out.println(swayed());
        System.exit(Integer.parseInt(args[0]));
    }
}
