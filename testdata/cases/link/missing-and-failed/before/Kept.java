class Kept {
    static int version() { return 1; }
}
