/** invokespecial and invokeinterface on a receiver that does not implement the interface, cold and hot. */
public class Main extends Check {
    static class Good implements Face {
        public String shared() { return "overridden"; }
        public int hashCode() { return 0; }
    }

    static void callAll(Object o) {
        t("private", () -> Face.special(o));
        t("default", () -> Face.specialDefault(o));
        t("Object's", () -> Face.specialObject(o) == System.identityHashCode(o));
        t("dispatched", () -> Face.dispatched(o));
        t("final", () -> Face.finalOfObject(o));
    }

    public static void main(String[] args) {
        Good good = new Good();
        for (Object o : new Object[] {"stranger", good, null}) callAll(o);
        int length = 0;
        for (int i = 0; i < 50_000; i++) length += Face.special(good).length() + Face.specialDefault(good).length() + Face.dispatched(good).length();
        p("hot", length);
        callAll("stranger");
    }
}
