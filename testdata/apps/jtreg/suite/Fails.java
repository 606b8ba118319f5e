/*
 * @test
 * @summary A failure must be reported as one.
 */
public class Fails {
    public static void main(String[] args) {
        throw new AssertionError("as intended");
    }
}
