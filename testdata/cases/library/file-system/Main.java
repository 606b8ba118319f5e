import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardWatchEventKinds.*;

import java.io.*;
import java.nio.file.*;
import java.nio.file.attribute.*;
import java.time.Instant;
import java.util.*;
import java.util.prefs.Preferences;

/** Names, links and attributes through java.io.File and java.nio.file, watching, and preferences. */
public class Main extends Check {
    public static void main(String[] args) throws Exception {
        oldFiles();
        attributes();
        folders();
        watching();
        System.setProperty("java.util.prefs.userRoot", new File("preferences").getAbsolutePath());
        var node = Preferences.userRoot().node("tosvm");
        node.putInt("answer", 42);
        node.sync();
        p("preferences", Files.readString(Path.of("preferences/.java/.userPrefs/tosvm/prefs.xml")).contains("\"42\""));
    }

    static void oldFiles() throws Exception {
        File folder = new File("a/b"), file = new File(folder, "gr\u00fc\u00df \u4e16\ud83d\ude00");
        p("made", folder.mkdirs(), folder.mkdir(), file.createNewFile(), file.createNewFile(), folder.list(), file.list());
        p("times", file.setLastModified(1_234_567_890_123L), file.lastModified(), new File("absent").lastModified());
        p("permissions", file.canExecute(), file.setExecutable(true), file.canExecute(), file.setReadable(true, false), file.setReadOnly(),
                PosixFilePermissions.toString(Files.getPosixFilePermissions(file.toPath())));
        p("space", folder.getTotalSpace() >= folder.getUsableSpace(), new File("absent").getTotalSpace());
        Files.createSymbolicLink(Path.of("link"), Path.of("a/b"));
        int here = new File("").getCanonicalPath().length();
        for (String name : List.of("link", "link/..", "link/absent/../x", "./a//b/.", "absent/./y/.."))
            p("canonical " + name, new File(name).getCanonicalPath().substring(here));
        p("removed", folder.delete(), file.renameTo(new File("moved")), new File("moved").delete(), new File("moved").delete());
        t("no parent", () -> new File("absent/x").createNewFile());
    }

    static void attributes() throws Exception {
        Path file = Files.writeString(Path.of("file"), "content"), link = Files.createSymbolicLink(Path.of("to-file"), file);
        var time = FileTime.from(Instant.parse("2001-02-03T04:05:06.123456Z"));
        Files.setLastModifiedTime(file, time);
        Files.getFileAttributeView(link, BasicFileAttributeView.class, NOFOLLOW_LINKS).setTimes(FileTime.fromMillis(5000), null, null);
        p("link", Files.readSymbolicLink(link), Files.getLastModifiedTime(link), Files.getLastModifiedTime(link, NOFOLLOW_LINKS), link.toRealPath().getFileName());
        Path hard = Files.createLink(Path.of("hard"), file);
        p("hard link", Files.isSameFile(file, hard), Files.getAttribute(file, "unix:nlink"));

        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r---w-"));
        Path copy = Files.copy(file, Path.of("copy"), StandardCopyOption.COPY_ATTRIBUTES);
        p("copy", Files.readString(copy), Files.getLastModifiedTime(copy), PosixFilePermissions.toString(Files.getPosixFilePermissions(copy)));
        v("own owner", () -> Files.setOwner(copy, Files.getOwner(file)));
        t("no such user", () -> file.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody-at-all"));
        p("store", Files.getFileStore(file).getTotalSpace() == file.toFile().getTotalSpace(), Files.getFileStore(file).type().isEmpty());

        Files.createSymbolicLink(Path.of("loop"), Path.of("loop"));
        t("loop", () -> Path.of("loop").toRealPath());
        t("exists", () -> Files.createDirectory(file));
        t("not a link", () -> Files.readSymbolicLink(file));
        t("not empty", () -> Files.deleteIfExists(Path.of("a")));
        t("not a folder", () -> Files.list(file));
    }

    static void folders() throws Exception {
        Path many = Files.createDirectory(Path.of("many"));
        for (int i = 0; i < 600; i++) Files.createFile(many.resolve("a rather long name " + i));
        try (var names = Files.list(many)) {
            p("listed", names.distinct().count());
        }
        try (var folder = (SecureDirectoryStream<Path>) Files.newDirectoryStream(many)) {
            folder.move(Path.of("a rather long name 1"), folder, Path.of("short"));
            p("relative to a folder", folder.getFileAttributeView(Path.of("short"), BasicFileAttributeView.class).readAttributes().isRegularFile());
            folder.deleteFile(Path.of("short"));
        }
        p("left", many.toFile().list().length);
    }

    static void watching() throws Exception {
        Path folder = Files.createDirectory(Path.of("watched"));
        try (var service = folder.getFileSystem().newWatchService()) {
            folder.register(service, ENTRY_CREATE, ENTRY_DELETE);
            Files.delete(Files.createFile(folder.resolve("new")));
            for (int seen = 0; seen < 2; ) {
                var key = service.take();
                for (var event : key.pollEvents()) p("event " + ++seen, event.kind(), event.context());
                key.reset();
            }
        }
    }
}
