import java.lang.management.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;
import javax.management.*;

/** The platform's management beans: what must hold of them on any JVM. */
public class Main extends Check {
    static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    static Object kept;

    public static void main(String[] args) throws Exception {
        var runtime = ManagementFactory.getRuntimeMXBean();
        p("runtime", runtime.getInputArguments().contains("-Dgiven=yes"), runtime.getPid() == ProcessHandle.current().pid(),
                runtime.getUptime() > 0, runtime.getStartTime() <= System.currentTimeMillis());
        p("classes", ManagementFactory.getClassLoadingMXBean().getLoadedClassCount() > 300);
        var system = (com.sun.management.UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        p("system", system.getAvailableProcessors() == Runtime.getRuntime().availableProcessors(), system.getTotalMemorySize() >= system.getFreeMemorySize(),
                system.getProcessCpuTime() > 0, system.getOpenFileDescriptorCount() >= 3, system.getCpuLoad() <= 1, system.getProcessCpuLoad() <= 1);
        memory();
        threads();
        deadlocks();
        var server = ManagementFactory.getPlatformMBeanServer();
        p("server", server.getAttribute(new ObjectName("java.lang:type=Threading"), "ThreadCount").equals(THREADS.getThreadCount()));
    }

    static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream().mapToLong(GarbageCollectorMXBean::getCollectionCount).sum();
    }

    static void memory() throws Exception {
        var heard = new CountDownLatch(1);
        for (var collector : ManagementFactory.getGarbageCollectorMXBeans())
            ((NotificationEmitter) collector).addNotificationListener((notification, handback) -> heard.countDown(), null, null);
        kept = new byte[8 << 20];
        long before = collections();
        var memory = ManagementFactory.getMemoryMXBean();
        memory.gc();
        heard.await();
        var heap = memory.getHeapMemoryUsage();
        p("heap", collections() > before, heap.getUsed() > 8 << 20, heap.getMax() == Runtime.getRuntime().maxMemory(), memory.getNonHeapMemoryUsage().getUsed() > 0);
        p("pools", ManagementFactory.getMemoryPoolMXBeans().stream().filter(pool -> pool.getType() == MemoryType.HEAP)
                .mapToLong(pool -> pool.getPeakUsage().getUsed()).sum() > 8 << 20);
    }

    static Thread start(String name, Thread.State until, Action body) throws Exception {
        var thread = new Thread(() -> v(name + " ended", body), name);
        thread.setDaemon(true);
        thread.start();
        while (until != null && thread.getState() != until) Thread.sleep(1);
        return thread;
    }

    static void threads() throws Exception {
        var counting = (com.sun.management.ThreadMXBean) THREADS;
        long bytes = counting.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < 1000; i++) kept = new byte[1000];
        bytes = counting.getCurrentThreadAllocatedBytes() - bytes;
        p("allocated", bytes >= 1_000_000 && bytes < 1_100_000, THREADS.getCurrentThreadCpuTime() > 0);
        p("no such thread", THREADS.getThreadInfo(1L << 40), THREADS.getThreadCpuTime(1L << 40));

        Object held = new int[0], awaited = new long[0];
        var lock = new ReentrantLock();
        var waiter = start("waiter", Thread.State.WAITING, () -> {
            lock.lock();
            synchronized (held) {
                synchronized (awaited) {
                    while (true) awaited.wait();
                }
            }
        });
        var blocked = start("blocked", Thread.State.BLOCKED, () -> {
            synchronized (held) {}
        });
        for (var info : THREADS.getThreadInfo(new long[] {waiter.getId(), blocked.getId()}, true, true)) {
            p(info.getThreadName(), info.getThreadState(), info.getLockInfo().getClassName(), info.getLockOwnerName(), info.getLockedSynchronizers().length);
            for (var monitor : info.getLockedMonitors()) p("  holds", monitor.getClassName(), monitor.getLockedStackFrame().getClassName());
        }
        p("depth", THREADS.getThreadInfo(waiter.getId()).getStackTrace().length, THREADS.getThreadInfo(waiter.getId(), 2).getStackTrace().length);
        p("listed", Arrays.stream(THREADS.getAllThreadIds()).anyMatch(id -> id == waiter.getId()), THREADS.getDaemonThreadCount() >= 2);
    }

    static void deadlocks() throws Exception {
        p("no deadlock", THREADS.findDeadlockedThreads());
        var both = new CyclicBarrier(2);
        var lock = new ReentrantLock();
        Object monitor = new Object();
        start("first", null, () -> {
            lock.lock();
            both.await();
            synchronized (monitor) {}
        });
        start("second", null, () -> {
            synchronized (monitor) {
                both.await();
                lock.lock();
            }
        });
        while (THREADS.findDeadlockedThreads() == null) Thread.sleep(1);
        p("deadlock", Arrays.stream(THREADS.getThreadInfo(THREADS.findDeadlockedThreads())).map(ThreadInfo::getThreadName).sorted().toList(),
                THREADS.findMonitorDeadlockedThreads());
    }
}
