/** Spins inside a monitor until a signal ends it. */
public class Signalled {
    static synchronized void spin() {
        System.out.println("ready");
        while (true) {}
    }

    public static void main(String[] args) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        spin();
    }
}
