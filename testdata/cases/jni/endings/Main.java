// What C leaves to be done when a thread ends, and when the process does.
public class Main extends Check {
    static native void leaveWork(boolean asInCPlusPlus);
    static native int finished();
    static native void print();
    static volatile int visits;

    static void visit() { visits++; }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("native");
        for (int i = 0; i < 20; i++) {
            boolean asInCPlusPlus = i % 2 == 0;
            new Thread(() -> leaveWork(asInCPlusPlus)).start();
            while (finished() <= i) Thread.sleep(1);
        }
        p("destructors attached", visits);
        print();
        System.exit(3);
    }
}
