import java.security.*;
import java.util.concurrent.CountDownLatch;

/** What JDK 17 still has and later ones drop: Thread.stop, suspend and the security manager. */
@SuppressWarnings({"deprecation", "removal"})
public class Main extends Check {
    static volatile long spins;

    static void stop(String label, Action body) throws Exception {
        CountDownLatch started = new CountDownLatch(1);
        Object lock = new Object();
        Thread victim = new Thread(() -> v(label, () -> {
            synchronized (lock) {
                started.countDown();
                body.run();
            }
        }));
        victim.start();
        started.await();
        Thread.sleep(20);
        victim.stop();
        victim.join();
        synchronized (lock) {}
    }

    public static void main(String[] args) throws Exception {
        stop("spinning", () -> { while (true) spins++; });
        stop("sleeping", () -> Thread.sleep(100_000));
        stop("waiting", () -> { synchronized (Main.class) { Main.class.wait(); } });
        stop("parked", () -> new CountDownLatch(1).await());
        v("itself", () -> Thread.currentThread().stop());

        Thread spinner = new Thread(() -> { while (true) spins++; });
        spinner.setDaemon(true);
        spinner.start();
        spinner.suspend();
        long before = spins;
        System.gc();
        Thread.sleep(20);
        p("suspended", spins == before);
        spinner.resume();
        while (spins == before) Thread.sleep(1);
        spinner.stop();

        System.setSecurityManager(new SecurityManager() {
            public void checkExit(int status) { throw new SecurityException(getClassContext()[1].getName()); }
        });
        t("allowed", () -> System.getProperty("file.separator"));
        t("denied", () -> System.getProperty("user.home"));
        t("denied though privileged", () -> AccessController.doPrivileged((PrivilegedAction<String>) () -> System.getProperty("user.home")));
        t("the library's own privileges", () -> java.time.ZoneId.systemDefault() != null);
        try {
            System.exit(3);
        } catch (SecurityException e) {
            p("exit", e.getMessage());
        }
    }
}
