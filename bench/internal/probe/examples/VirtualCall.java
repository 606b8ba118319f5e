// One invokevirtual enters two methods. The receiver, below the arguments, decides which.
class VirtualCall {
    static class Once {
        int apply(int x) { return x; }
    }

    static class Twice extends Once {
        @Override
        int apply(int x) { return x + x; }
    }

    static int run() {
        return call(new Once()) + call(new Twice());
    }

    static int call(Once f) {
        return f.apply(21);
    }
}
