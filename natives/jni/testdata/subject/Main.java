import java.util.function.IntToLongFunction;

public class Main {
    static { System.loadLibrary("native"); }

    static native int add(int a, int b);
    static native String slots();
    static native int inC(int depth);
    static native int inGo(int depth);
    static native void callForever();
    static native void stay();
    static native int staying();
    static native void leave();
    static native void missing();
    static native void askHotSpot();

    static int inJava(int depth) {
        if (depth == 0) throw new IllegalStateException("bottom");
        return inC(depth - 1);
    }

    static void load(String name) { System.loadLibrary(name); }
    static void spin() { for (;;); }

    static void stayElsewhere() throws InterruptedException {
        new Thread(Main::stay).start();
        while (staying() == 0) Thread.sleep(1);
    }

    static void askElsewhere() throws InterruptedException {
        Thread asker = new Thread(Main::askHotSpot);
        asker.start();
        asker.join();
    }

    static int pixel(boolean drawn) {
        var image = new java.awt.image.BufferedImage(2, 2, java.awt.image.BufferedImage.TYPE_INT_RGB);
        if (drawn)
            image.createGraphics().fillRect(0, 0, 2, 2);
        else
            image.setRGB(1, 1, -1);
        return image.getRGB(1, 1);
    }

    /** Returns the nanoseconds that n calls take. */
    static long time(int n) {
        long start = System.nanoTime();
        for (int i = 0; i < n; i = add(i, 1));
        return System.nanoTime() - start;
    }

    int field = 1;

    native int readField(int times);

    static long timeReads(int n) {
        long start = System.nanoTime();
        new Main().readField(n);
        return System.nanoTime() - start;
    }

    static long warmTime(String what, int n) {
        IntToLongFunction loop = what.equals("reads") ? Main::timeReads : Main::time;
        for (int i = 0; i < 200; i++) loop.applyAsLong(10_000);
        return loop.applyAsLong(n);
    }

    public static void main(String[] args) { System.out.print(warmTime(args[0], Integer.parseInt(args[1]))); }
}
