/*
 * @test
 * @run main Forks agent
 * @run main/othervm -Xmx64m -ea Forks child
 */
public class Forks {
    public static void main(String[] args) {
        String vm = System.getProperty("java.vm.name") + " " + System.getProperty("java.vm.info");
        System.out.println("the " + args[0] + " runs on " + vm);
    }
}
