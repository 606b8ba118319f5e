import java.io.*;
import java.net.*;
import java.nio.*;
import java.nio.channels.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import jdk.net.ExtendedSocketOptions;

/** TCP, UDP and Unix-domain sockets on loopback, and what ends a thread's wait for one. */
public class Main extends Check {
    static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    static final InetSocketAddress ANY_PORT = new InetSocketAddress(LOOPBACK, 0);

    public static void main(String[] args) throws Exception {
        streams();
        waking();
        datagrams();
        unixDomain();
        addresses();
    }

    static void streams() throws Exception {
        try (var server = new ServerSocket(0, 5, LOOPBACK);
             var client = new Socket(LOOPBACK, server.getLocalPort());
             var peer = server.accept()) {
            p("ends", peer.getPort() == client.getLocalPort(), peer.getInetAddress(), client.getLocalAddress());
            byte[] big = new byte[8 << 20];
            new Random(1).nextBytes(big);
            var received = new FutureTask<>(() -> peer.getInputStream().readNBytes(big.length));
            new Thread(received).start();
            client.getOutputStream().write(big);
            p("more than the buffers hold", Arrays.equals(big, received.get()));

            client.getOutputStream().write(new byte[] {1, 2, 3});
            p("available", peer.getInputStream().read(), peer.getInputStream().available(), peer.getInputStream().readNBytes(2));
            peer.setSoTimeout(20);
            t("read timeout", () -> peer.getInputStream().read());
            server.setSoTimeout(20);
            t("accept timeout", server::accept);
            t("port in use", () -> new ServerSocket(server.getLocalPort(), 5, LOOPBACK));

            p("defaults", client.getTcpNoDelay(), client.getSoLinger(), client.getKeepAlive(), server.getReuseAddress());
            client.setTcpNoDelay(true);
            client.setSoLinger(true, 3);
            client.setSendBufferSize(16384);
            client.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, 77);
            p("options", client.getTcpNoDelay(), client.getSoLinger(), client.getSendBufferSize(), client.getOption(ExtendedSocketOptions.TCP_KEEPIDLE));

            peer.setSoTimeout(0);
            peer.shutdownOutput();
            p("half closed", client.getInputStream().read());
        }
        try (var server = new ServerSocket(0, 5, LOOPBACK);
             var client = new Socket(LOOPBACK, server.getLocalPort())) {
            var peer = server.accept();
            peer.setSoLinger(true, 0);
            peer.close();
            t("reset", () -> client.getInputStream().read());
        }
        try (var deaf = new Socket()) {
            deaf.bind(ANY_PORT);
            t("refused", () -> new Socket(LOOPBACK, deaf.getLocalPort()));
            v("refused with a timeout", () -> new Socket().connect(deaf.getLocalSocketAddress(), 5000));
        }
    }

    interface Ending {
        void end(Thread waiter) throws Exception;
    }

    /** The outcome is the same whether or not the thread has begun to wait. */
    static void wake(String label, Callable<?> wait, Ending ending) throws Exception {
        var task = new FutureTask<>(wait);
        var waiter = new Thread(task);
        waiter.start();
        Thread.sleep(50);
        ending.end(waiter);
        try {
            p(label, task.get());
        } catch (ExecutionException e) {
            boolean closed = e.getCause() instanceof ClosedChannelException && !(e.getCause() instanceof ClosedByInterruptException);
            p(label, closed ? "closed" : e.getCause());
        }
    }

    static void waking() throws Exception {
        var old = new ServerSocket(0, 5, LOOPBACK);
        var client = new Socket(LOOPBACK, old.getLocalPort());
        try (var peer = old.accept()) {
            wake("close ends a read", () -> client.getInputStream().read(), waiter -> client.close());
        }
        wake("close ends an accept", old::accept, waiter -> old.close());

        var server = ServerSocketChannel.open().bind(ANY_PORT);
        var reader = SocketChannel.open(server.getLocalAddress());
        var writer = SocketChannel.open(server.getLocalAddress());
        try (var a = server.accept(); var b = server.accept()) {
            wake("interrupt ends a read", () -> reader.read(ByteBuffer.allocate(1)), Thread::interrupt);
            wake("close ends a write", () -> {
                while (true) writer.write(ByteBuffer.allocate(1 << 20));
            }, waiter -> writer.close());
        }
        wake("interrupt ends an accept", server::accept, Thread::interrupt);

        var datagrams = DatagramChannel.open().bind(ANY_PORT);
        wake("close ends a receive", () -> datagrams.receive(ByteBuffer.allocate(1)), waiter -> datagrams.close());
        var pipe = Pipe.open();
        wake("interrupt ends a pipe's read", () -> pipe.source().read(ByteBuffer.allocate(1)), Thread::interrupt);
    }

    static void datagrams() throws Exception {
        try (var a = new DatagramSocket(ANY_PORT); var b = new DatagramSocket(ANY_PORT)) {
            var packet = new DatagramPacket(new byte[4], 4);
            for (String text : List.of("hi", "", "too long")) {
                a.send(new DatagramPacket(text.getBytes(), text.length(), b.getLocalSocketAddress()));
                packet.setLength(4);
                b.receive(packet);
                p("datagram", new String(packet.getData(), 0, packet.getLength()), packet.getSocketAddress().equals(a.getLocalSocketAddress()));
            }
            b.setSoTimeout(20);
            v("receive timeout", () -> b.receive(packet));
        }
        try (var a = DatagramChannel.open(StandardProtocolFamily.INET).bind(ANY_PORT); var b = DatagramChannel.open().bind(ANY_PORT)) {
            a.connect(b.getLocalAddress());
            b.connect(a.getLocalAddress());
            a.write(new ByteBuffer[] {ByteBuffer.wrap(new byte[] {1}), ByteBuffer.wrap(new byte[] {2, 3})});
            ByteBuffer[] parts = {ByteBuffer.allocate(2), ByteBuffer.allocate(2)};
            p("connected", b.read(parts), parts[0].array(), parts[1].array());
            b.disconnect().configureBlocking(false);
            p("nothing yet", b.isConnected(), b.receive(ByteBuffer.allocate(1)));
            a.setOption(StandardSocketOptions.IP_MULTICAST_TTL, 7);
            p("hops", a.getOption(StandardSocketOptions.IP_MULTICAST_TTL), b.getOption(StandardSocketOptions.IP_MULTICAST_TTL));
        }
    }

    static void unixDomain() throws Exception {
        var address = UnixDomainSocketAddress.of("socket");
        try (var server = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(address);
             var client = SocketChannel.open(address);
             var peer = server.accept()) {
            client.write(ByteBuffer.wrap("local".getBytes()));
            p("unix", peer.read(ByteBuffer.allocate(9)), peer.getLocalAddress(), "[" + peer.getRemoteAddress() + "]");
            p("credentials", peer.getOption(ExtendedSocketOptions.SO_PEERCRED).user().equals(Files.getOwner(address.getPath())));
        }
        t("no such socket", () -> SocketChannel.open(UnixDomainSocketAddress.of("absent")));
        t("long path", () -> SocketChannel.open(UnixDomainSocketAddress.of("x".repeat(200))));
    }

    static void addresses() throws Exception {
        p("localhost", InetAddress.getByName("localhost"));
        var device = NetworkInterface.getByInetAddress(LOOPBACK);
        p("interface", device.getName(), device.isLoopback(), device.isUp(), device.isPointToPoint(), device.getHardwareAddress(), device.getMTU() > 0);
        p("found again", device.equals(NetworkInterface.getByIndex(device.getIndex())), NetworkInterface.networkInterfaces().anyMatch(device::equals));
        for (var binding : device.getInterfaceAddresses())
            if (binding.getAddress().equals(LOOPBACK)) p("binding", binding.getNetworkPrefixLength(), binding.getBroadcast());
        p("no such interface", NetworkInterface.getByName("absent"));
    }
}
