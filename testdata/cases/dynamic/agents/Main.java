// java.lang.instrument: transformers, redefinition under running and compiled code, and what is refused.
public class Main extends Check {
    public static void main(String[] args) throws Throwable {
        Agent.start();
        Loading.run();
        Calls.run();
        Running.run();
        Reflected.run();
        Refusals.run();
        Library.run();
    }
}
