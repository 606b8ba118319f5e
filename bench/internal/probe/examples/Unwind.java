// An exception pops two frames. The frame that catches it loses its operands, and keeps its locals.
class Unwind {
    static int run() {
        int fallback = -1;
        try {
            return 1000 + average(10, 0);
        } catch (ArithmeticException e) {
            return fallback;
        }
    }

    static int average(int sum, int count) {
        return divide(sum, count);
    }

    static int divide(int a, int b) {
        return a / b;
    }
}
