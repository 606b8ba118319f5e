import java.io.*;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.*;
import java.util.*;

/** Child processes: their streams, surroundings, ends and handles. */
public class Main extends Check {
    static ProcessBuilder shell(String script) { return new ProcessBuilder("sh", "-c", script); }

    static Object[] finish(Process process) throws Exception {
        return all(new String(process.getInputStream().readAllBytes()), new String(process.getErrorStream().readAllBytes()), process.waitFor());
    }

    public static void main(String[] args) throws Exception {
        t("streams", () -> finish(shell("printf out; printf err >&2; exit 3").start()));
        t("merged", () -> finish(shell("printf out; printf err >&2").redirectErrorStream(true).start()));
        t("arguments", () -> finish(new ProcessBuilder("printf", "[%s]", "", "a b", "'").start()));
        shell("echo inherited").inheritIO().start().waitFor();

        var builder = shell("printf %s \"$GREETING ${PWD##*/} $TZ\"").directory(Files.createDirectory(Path.of("sub")).toFile());
        builder.environment().put("GREETING", "hello");
        t("surroundings", () -> finish(builder.start()));

        var counter = new ProcessBuilder("wc", "-c").redirectOutput(Redirect.appendTo(new File("count"))).start();
        try (var in = counter.getOutputStream()) {
            in.write(new byte[1_000_000]);
        }
        p("fed", counter.onExit().get().exitValue(), Files.readString(Path.of("count")).trim());
        t("pipeline", () -> finish(ProcessBuilder.startPipeline(List.of(shell("printf abc"), new ProcessBuilder("tr", "a-c", "A-C"))).get(1)));

        Files.writeString(Path.of("script"), "printf 'no first line'");
        t("not executable", () -> new ProcessBuilder("./script").start());
        new File("script").setExecutable(true);
        t("script", () -> finish(new ProcessBuilder("./script").start()));
        t("no such program", () -> new ProcessBuilder("no-such-program").start());
        t("no such folder", () -> shell(":").directory(new File("absent")).start());

        var cat = new ProcessBuilder("cat", "-u").start();
        cat.getOutputStream().write(7);
        cat.getOutputStream().flush();
        p("running", cat.getInputStream().read(), cat.isAlive());
        var self = ProcessHandle.current();
        p("family", cat.toHandle().parent().get().equals(self), self.children().anyMatch(cat.toHandle()::equals));
        p("info", cat.info().arguments().get(), cat.info().startInstant().isPresent(), cat.info().user().equals(self.info().user()));
        p("terminated", cat.toHandle().destroy(), cat.waitFor(), cat.toHandle().isAlive());
        p("killed", new ProcessBuilder("sleep", "60").start().destroyForcibly().waitFor());
    }
}
