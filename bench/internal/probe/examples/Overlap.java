// The caller's topmost operands become the callee's first locals, and the result takes their place.
class Overlap {
    static int run() {
        int base = 100;
        return base + area(6, 7);
    }

    static int area(int width, int height) {
        width++;
        return width * height;
    }
}
