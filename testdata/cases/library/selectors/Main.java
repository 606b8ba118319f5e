import java.net.*;
import java.nio.*;
import java.nio.channels.*;
import java.util.*;
import java.util.concurrent.*;

/** Selectors and asynchronous channels, on loopback. */
public class Main extends Check {
    static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    public static void main(String[] args) throws Exception {
        echo();
        wakeUps();
        asynchronous();
    }

    /** One thread plays twenty clients and their server. */
    static void echo() throws Exception {
        var answers = new TreeSet<Integer>();
        try (var selector = Selector.open(); var server = ServerSocketChannel.open().bind(ANY_PORT)) {
            server.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
            p("nobody yet", server.accept(), selector.selectNow(), selector.select(20));
            for (int i = 0; i < 20; i++) {
                var client = SocketChannel.open();
                client.configureBlocking(false);
                boolean connected = client.connect(server.getLocalAddress());
                client.register(selector, connected ? SelectionKey.OP_WRITE : SelectionKey.OP_CONNECT, i);
            }
            while (answers.size() < 20) {
                selector.select();
                for (var key : selector.selectedKeys()) {
                    if (key.isAcceptable()) {
                        server.accept().configureBlocking(false).register(selector, SelectionKey.OP_READ);
                        continue;
                    }
                    var channel = (SocketChannel) key.channel();
                    var one = ByteBuffer.allocate(1);
                    if (!key.isReadable()) {
                        if (!channel.finishConnect()) continue;
                        channel.write(one.put(0, ((Integer) key.attachment()).byteValue()));
                        key.interestOps(SelectionKey.OP_READ);
                    } else if (channel.read(one) > 0) {
                        if (key.attachment() == null) channel.write(one.put(0, (byte) (2 * one.get(0))).flip());
                        else answers.add((int) one.get(0));
                        channel.close();
                    }
                }
                selector.selectedKeys().clear();
            }
        }
        p("answers", answers);
    }

    static void wakeUps() throws Exception {
        var later = CompletableFuture.delayedExecutor(30, TimeUnit.MILLISECONDS);
        var selector = Selector.open();
        later.execute(selector::wakeup);
        p("woken", selector.select());
        later.execute(Thread.currentThread()::interrupt);
        p("interrupted", selector.select(), Thread.interrupted());

        var pipe = Pipe.open();
        var key = pipe.source().configureBlocking(false).register(selector, SelectionKey.OP_READ);
        p("empty pipe", pipe.source().read(ByteBuffer.allocate(1)));
        pipe.sink().write(ByteBuffer.allocate(10_000));
        pipe.sink().close();
        p("pipe", selector.select(), key.isReadable(), pipe.source().read(ByteBuffer.allocate(20_000)), pipe.source().read(ByteBuffer.allocate(1)));
        selector.close();
        t("closed", selector::select);
    }

    static void asynchronous() throws Exception {
        try (var server = AsynchronousServerSocketChannel.open().bind(ANY_PORT); var client = AsynchronousSocketChannel.open()) {
            var accepted = server.accept();
            client.connect(server.getLocalAddress()).get();
            try (var peer = accepted.get()) {
                var buffer = ByteBuffer.allocate(3);
                var read = peer.read(buffer);
                p("asynchronous", client.write(ByteBuffer.wrap(new byte[] {4, 5, 6})).get(), read.get(), buffer.array());
            }
            p("end", client.read(ByteBuffer.allocate(1)).get());
        }
    }
}
