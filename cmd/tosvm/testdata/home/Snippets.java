import jdk.jshell.JShell;
import jdk.jshell.SnippetEvent;

/** Uses what JShell does over its child's second connection: new method bodies, stopping, and the child's end. */
public class Snippets {
    public static void main(String[] args) throws Exception {
        var ended = new java.util.concurrent.CountDownLatch(1);
        var started = new java.util.concurrent.Semaphore(0);
        var signal = new java.io.PrintStream(new java.io.OutputStream() {
            @Override
            public void write(int b) {
                started.release();
            }
        });
        // The default, with patience for a busy machine.
        JShell shell = JShell.builder().executionEngine("jdi:hostname(127.0.0.1),timeout(120000)").out(signal).build();
        shell.onShutdown(s -> ended.countDown());
        System.out.println(value(shell, "System.getProperty(\"java.vm.name\")"));

        shell.eval("class Box { int size() { return 1; } } ");
        shell.eval("Box box = new Box();");
        shell.eval("class Box { int size() { return 2; } }");
        System.out.println(value(shell, "box.size()"));

        for (String endless : new String[] {"for (;;) {}", "Thread.sleep(1_000_000);"}) {
            new Thread(() -> {
                started.acquireUninterruptibly();
                shell.stop();
            }).start();
            shell.eval("{ System.out.write(0); System.out.flush(); " + endless + " }");
        }
        System.out.println(value(shell, "6 * 7"));

        shell.eval("System.exit(0)");
        ended.await();
    }

    static String value(JShell shell, String source) {
        SnippetEvent event = shell.eval(source).get(0);
        return event.exception() == null ? event.value() : event.exception().toString();
    }
}
