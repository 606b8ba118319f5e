// One local is in turn a reference, a long and a float. It is a GC root only while it is the first.
class SlotReuse {
    static int run() {
        int total;
        {
            int[] cells = new int[3];
            total = cells.length;
        }
        {
            long big = 1L << 40;
            total += (int) (big >> 38);
        }
        {
            float half = 0.5f;
            total += (int) (half * 4);
        }
        return total;
    }
}
