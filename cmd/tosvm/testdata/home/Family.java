import java.nio.file.Path;

/** Says what it runs on, and starts a child for each argument: with its environment, or with none. */
public class Family {
    public static void main(String[] args) throws Exception {
        String engine = System.getProperty("java.vm.info").split(",")[0];
        System.out.println(System.getProperty("java.vm.name") + " " + engine + " " + System.getenv("a.b"));
        for (String how : args) {
            String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
            var child = new ProcessBuilder(java, "-cp", System.getProperty("java.class.path"), "Family");
            if (how.equals("clear")) {
                child.environment().clear();
            }
            child.inheritIO().start().waitFor();
        }
    }
}
