import static java.nio.file.StandardOpenOption.*;

import java.io.*;
import java.nio.*;
import java.nio.channels.*;
import java.nio.file.*;
import java.util.*;

/** File channels, mappings, locks, and java.io's streams at their edges. */
public class Main extends Check {
    public static void main(String[] args) throws Exception {
        channels();
        streams();
        // A channel on standard output reaches the same stream as System.out.
        try (var in = FileChannel.open(Files.writeString(Path.of("line"), "sent by a channel\n"))) {
            in.transferTo(0, in.size(), new FileOutputStream(FileDescriptor.out).getChannel());
        }
    }

    static ByteBuffer bytes(String text) { return ByteBuffer.wrap(text.getBytes()); }

    static void channels() throws Exception {
        Path path = Path.of("data"), copy = Path.of("copy");
        try (var file = FileChannel.open(path, CREATE_NEW, READ, WRITE)) {
            p("gathered", file.write(new ByteBuffer[] {bytes("0123"), bytes(""), bytes("456789")}), file.position());
            p("at a position", file.write(bytes("ab"), 2), file.read(ByteBuffer.allocate(99), 7), file.read(ByteBuffer.allocate(1), 10), file.position());
            ByteBuffer[] parts = {ByteBuffer.allocate(3), ByteBuffer.allocateDirect(30)};
            p("scattered", file.position(0).read(parts), new String(parts[0].array()), file.read(parts));
            p("truncated", file.truncate(8).size(), file.position());
            file.force(true);

            var shared = file.map(FileChannel.MapMode.READ_WRITE, 1, 9000);
            shared.put(0, (byte) 'X');
            shared.force();
            file.map(FileChannel.MapMode.PRIVATE, 0, 8).put(0, (byte) 'Y');
            p("mapped", file.size(), shared.load().isLoaded(), Files.readString(path).substring(0, 8));
            p("mapped off a page", file.map(FileChannel.MapMode.READ_ONLY, 4097, 10).get(9));

            try (var lock = file.lock(0, 4, false)) {
                t("overlap", () -> file.tryLock(2, 4, true));
                p("beside", lock.isValid(), file.tryLock(4, 4, true).isShared());
            }
            try (var target = FileChannel.open(copy, CREATE, WRITE)) {
                p("transfers", file.transferTo(1, 3, target), target.transferFrom(file.position(4), 3, 4));
            }
            try (var target = FileChannel.open(copy, APPEND)) {
                p("transfer that appends", file.transferTo(0, 2, target), Files.readString(copy));
            }
        }
        try (var file = AsynchronousFileChannel.open(copy)) {
            p("asynchronous", file.read(ByteBuffer.allocate(99), 1).get());
        }
        var file = FileChannel.open(path);
        Thread.currentThread().interrupt();
        t("interrupted", () -> file.read(ByteBuffer.allocate(1)));
        p("closed by it", Thread.interrupted(), file.isOpen());
    }

    static void message(String label, Action action) {
        try {
            action.run();
        } catch (Throwable e) {
            p(label, e, e.getMessage());
        }
    }

    static void streams() throws Exception {
        byte[] big = new byte[300_001], back = new byte[big.length + 5];
        new Random(2).nextBytes(big);
        try (var out = new FileOutputStream("big")) {
            out.write(big);
            out.getFD().sync();
        }
        var in = new FileInputStream("big");
        p("one read fills", in.available(), in.read(back, 5, big.length), Arrays.equals(big, 0, big.length, back, 5, back.length));
        p("at the end", in.read(), in.read(back), in.read(back, 0, 0), in.skip(10), in.available(), in.skip(-11), in.read() == (big[big.length - 1] & 255));
        t("outside the array", () -> in.read(back, 1, back.length));
        t("no array", () -> in.read(null, 0, 1));
        in.close();
        message("closed", in::read);
        message("absent", () -> new FileInputStream("absent"));
        message("a folder", () -> new FileInputStream("."));
        message("below a file", () -> new FileOutputStream("big/child"));

        try (var file = new RandomAccessFile("big", "rws")) {
            file.seek(100);
            file.setLength(10);
            p("shortened", file.length(), file.getFilePointer());
            file.seek(20);
            file.writeInt(7);
            p("with a hole", file.length());
        }
        try (var file = new RandomAccessFile("big", "r")) {
            message("read only", () -> file.write(1));
        }
    }
}
