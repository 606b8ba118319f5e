class Gone {
    static int value;
}
