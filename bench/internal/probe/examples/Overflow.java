// Frames pile up until one does not fit. The StackOverflowError then unwinds them all.
class Overflow {
    static boolean run() {
        try {
            descend(1);
            return false;
        } catch (StackOverflowError e) {
            return true;
        }
    }

    static void descend(int depth) {
        descend(depth + 1);
    }
}
