// A library can call what libjvm.so exports for it.
public class Main extends Check {
    static native String created();
    static native String formatted(int room);

    public static void main(String[] args) {
        System.loadLibrary("native");
        p("created", created());
        for (int room : new int[] {0, 4, 9, 10}) p("formatted", room, formatted(room));
    }
}
