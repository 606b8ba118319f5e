/** Operands, unfinished objects included, that stay on the stack across switches, joins and handlers. */
public class Main extends Check {
    public static void main(String[] args) throws Exception {
        p("constant", Merges.class.getField("TEXT").get(null));
        p("table", Merges.table(-2), Merges.table(-1), Merges.table(0), Merges.table(1));
        p("lookup", Merges.lookup(-9), Merges.lookup(1000000), Merges.lookup(5));
        p("unfinished", Merges.unfinished(0), Merges.unfinished(1));
        p("element", Merges.element(1), Merges.element(2));
    }
}
