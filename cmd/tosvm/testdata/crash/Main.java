public class Main {
    static native void crash(int how);

    public static void main(String[] args) {
        System.loadLibrary("native");
        crash(Integer.parseInt(args[0]));
    }
}
