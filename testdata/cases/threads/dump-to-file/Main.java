// The library's own thread dump has virtual threads too, with what each holds and waits for.
import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;

public class Main extends Check {
    static final class Lock {
        final String name;

        Lock(String name) { this.name = name; }

        synchronized void enter() {}
    }

    static final Lock[] locks = {new Lock("outer"), new Lock("waited"), new Lock("parked"), new Lock("mounted")};

    static void park() {
        synchronized (locks[0]) {
            while (true) LockSupport.park(locks[2]);
        }
    }

    static void await() {
        synchronized (locks[1]) {
            try {
                locks[1].wait();
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    static void block() {
        synchronized (locks[0]) {}
    }

    static void dump(Path file) {
        synchronized (locks[3]) {
            try {
                ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                        .dumpThreads(file.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
            } catch (IOException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    static void start(Thread.Builder builder, String name, Thread.State state, Runnable body) throws Exception {
        Thread thread = builder.name("case " + name).start(body);
        while (thread.getState() != state) Thread.sleep(1);
    }

    public static void main(String[] args) throws Exception {
        start(Thread.ofVirtual(), "parks", Thread.State.WAITING, Main::park);
        start(Thread.ofVirtual(), "waits", Thread.State.WAITING, Main::await);
        start(Thread.ofVirtual(), "blocks", Thread.State.BLOCKED, Main::block);
        start(Thread.ofVirtual(), "enters", Thread.State.BLOCKED, locks[0]::enter);
        start(Thread.ofPlatform().daemon(), "platform", Thread.State.BLOCKED, Main::block);
        Path file = Path.of("threads.txt").toAbsolutePath();
        Thread.ofVirtual().name("case dumps").start(() -> dump(file)).join();

        String dump = Files.readString(file);
        for (Lock lock : locks) dump = dump.replace("<" + lock + ">", lock.name);
        for (String name : "parks waits blocks enters platform dumps".split(" ")) {
            String[] lines = dump.substring(dump.indexOf("\"case " + name)).split("\n\n")[0].split("\n");
            System.out.println(lines[0].substring(0, lines[0].lastIndexOf(' ')));
            for (String line : lines) {
                if (line.contains("Main.java") && !line.contains("lambda")) System.out.println(line.split("\\(")[0]);
                if (line.trim().startsWith("-")) System.out.println(line);
            }
        }
    }
}
