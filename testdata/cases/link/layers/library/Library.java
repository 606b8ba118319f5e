package library;

public class Library {
    public static String where() {
        StackTraceElement[] trace = new Throwable().getStackTrace();
        return trace[0] + " from " + trace[1];
    }
}
