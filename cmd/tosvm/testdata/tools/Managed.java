import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.tools.attach.VirtualMachine;
import java.io.IOException;
import java.lang.management.*;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import javax.management.*;
import javax.management.openmbean.CompositeData;
import javax.management.remote.*;

/** Looks into its own VM, and prints only what holds on HotSpot's serial collector too. */
public class Managed {
    interface Attempt { Object run() throws Exception; }

    static void show(String what, Attempt attempt) {
        try {
            System.out.println(what + ": " + attempt.run());
        } catch (Exception e) {
            System.out.println(what + " throws " + e.getClass().getName());
        }
    }

    static void pools() throws Exception {
        MemoryPoolMXBean old = null;
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP)
                .sorted((a, b) -> a.getName().compareTo(b.getName())).toList()) {
            show(pool.getName(), () -> List.of(pool.isUsageThresholdSupported(),
                    pool.isCollectionUsageThresholdSupported(), pool.getMemoryManagerNames().length));
            old = pool;
        }
        BlockingQueue<Notification> heard = new LinkedBlockingQueue<>();
        ((NotificationEmitter) ManagementFactory.getMemoryMXBean())
                .addNotificationListener((notification, unused) -> heard.add(notification), null, null);
        long threshold = 24 << 20;
        old.setUsageThreshold(threshold);
        old.setCollectionUsageThreshold(threshold);
        List<byte[]> kept = new ArrayList<>();
        while (kept.size() < 30) kept.add(new byte[1 << 20]);
        System.gc();
        Map<String, MemoryNotificationInfo> infos = new java.util.TreeMap<>();
        while (infos.size() < 2) {
            Notification notification = heard.take();
            infos.put(notification.getType(), MemoryNotificationInfo.from((CompositeData) notification.getUserData()));
        }
        infos.forEach((type, info) -> show(type, () -> info.getPoolName() + " " + (info.getUsage().getUsed() >= threshold)));
        kept.clear();
        System.gc();
        MemoryPoolMXBean pool = old;
        while (pool.isUsageThresholdExceeded() || pool.isCollectionUsageThresholdExceeded()) Thread.sleep(1);
        show("afterwards", () -> List.of(pool.getCollectionUsage().getUsed() < threshold,
                pool.getPeakUsage().getUsed() > threshold));
        pool.resetPeakUsage();
        show("new peak", () -> pool.getPeakUsage().getUsed() < threshold);
    }

    static void diagnostics() throws Exception {
        HotSpotDiagnosticMXBean bean = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        Path dump = Files.createTempDirectory(Path.of("."), "dumps").resolve("a.hprof");
        Attempt write = () -> {
            bean.dumpHeap(dump.toString(), true);
            return PosixFilePermissions.toString(Files.getPosixFilePermissions(dump));
        };
        show("dump", write);
        Files.writeString(dump, "precious");
        show("dump again", write);
        show("the file", () -> Files.readString(dump));
        bean.setVMOption("HeapDumpOnOutOfMemoryError", "true");
        show("flag", () -> bean.getVMOption("HeapDumpOnOutOfMemoryError"));
        show("fixed flag", () -> { bean.setVMOption("MaxHeapSize", "1"); return null; });

        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        ObjectName commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
        String[] signature = {String[].class.getName()};
        show("threadPrint", () -> server.invoke(commands, "threadPrint", new Object[] {new String[] {"-l"}}, signature)
                .toString().contains("at Managed.diagnostics(Managed.java:"));
        show("bad option", () -> server.invoke(commands, "threadPrint", new Object[] {new String[] {"-z"}}, signature));
        show("gcRun", () -> server.invoke(commands, "gcRun", null, null));
        show("gcHeapDump", () -> server.invoke(commands, "gcHeapDump", new Object[] {new String[] {"b"}}, signature));
    }

    static Object connect(String url, String... credentials) throws Exception {
        Map<String, ?> environment = credentials.length == 0 ? Map.of() : Map.of(JMXConnector.CREDENTIALS, credentials);
        try (JMXConnector connector = JMXConnectorFactory.connect(new JMXServiceURL(url), environment)) {
            ObjectName runtime = new ObjectName("java.lang:type=Runtime");
            return connector.getMBeanServerConnection().getAttribute(runtime, "Pid").equals(ProcessHandle.current().pid());
        }
    }

    static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    static void agent() throws Exception {
        VirtualMachine self = VirtualMachine.attach(Long.toString(ProcessHandle.current().pid()));
        show("property", () -> self.getSystemProperties().get("java.rmi.server.hostname"));
        show("command", () -> self.getAgentProperties().get("sun.java.command"));

        Path folder = Files.createTempDirectory(Path.of("."), "agent");
        Path passwords = Files.writeString(folder.resolve("passwords"), "watcher secret\n");
        Path access = Files.writeString(folder.resolve("access"), "watcher readonly\n");
        int port = freePort();
        Properties settings = new Properties();
        Map.of("host", "127.0.0.1", "port", port, "ssl", false, "password.file", passwords, "access.file", access)
                .forEach((key, value) -> settings.put("com.sun.management.jmxremote." + key, value.toString()));
        Attempt start = () -> { self.startManagementAgent(settings); return "started"; };
        Files.setPosixFilePermissions(passwords, PosixFilePermissions.fromString("rw-r--r--"));
        show("with passwords that others can read", start);
        Files.setPosixFilePermissions(passwords, PosixFilePermissions.fromString("rw-------"));
        show("with private ones", start);
        String url = "service:jmx:rmi:///jndi/rmi://127.0.0.1:" + port + "/jmxrmi";
        show("no password", () -> connect(url));
        show("wrong password", () -> connect(url, "watcher", "guess"));
        show("right password", () -> connect(url, "watcher", "secret"));
        self.detach();
    }

    public static void main(String[] args) throws Exception {
        pools();
        diagnostics();
        agent();
    }
}
