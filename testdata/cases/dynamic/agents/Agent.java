import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/** The agent. A class X_1 has its later versions in X_2, X_3 and so on. */
public class Agent {
    static Instrumentation tool;
    static final Map<String, byte[]> versions = new HashMap<>();

    public static void agentmain(String options, Instrumentation given) { tool = given; }

    /** Starts the agent as the launcher starts that of an executable jar. */
    static void start() throws Exception {
        Manifest manifest = new Manifest();
        Attributes main = manifest.getMainAttributes();
        main.putValue("Manifest-Version", "1.0");
        main.putValue("Launcher-Agent-Class", "Agent");
        main.putValue("Can-Redefine-Classes", "true");
        main.putValue("Can-Retransform-Classes", "true");
        main.putValue("Can-Set-Native-Method-Prefix", "true");
        new JarOutputStream(new FileOutputStream("agent.jar"), manifest).close();
        Class.forName("sun.instrument.InstrumentationImpl").getMethod("loadAgent", String.class).invoke(null, "agent.jar");
    }

    static byte[] fileOf(String name) {
        try (InputStream in = Agent.class.getResourceAsStream(name + ".class")) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    static byte[] replace(byte[] file, String from, String to) {
        return new String(file, StandardCharsets.ISO_8859_1).replace(from, to).getBytes(StandardCharsets.ISO_8859_1);
    }

    static byte[] version(String name, int number) {
        String other = name.replace("_1", "_" + number);
        return versions.computeIfAbsent(other, key -> replace(fileOf(other), other, name));
    }

    static void redefine(Class<?> c, int number) throws Exception { redefine(c, version(c.getName(), number)); }

    static void redefine(Class<?> c, byte[] file) throws Exception { tool.redefineClasses(new ClassDefinition(c, file)); }
}
