import java.nio.charset.StandardCharsets;

/** The verifier tells apart two classes of one name, where one is met only as a superclass. */
public class Main extends ClassLoader {
    final String subject, asBase;

    Main(String subject, String asBase) {
        this.subject = subject;
        this.asBase = asBase;
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        String file = name.equals("Base") ? asBase : name.equals(subject) ? name : null;
        if (file == null) return Class.forName(name);
        Class<?> loaded = findLoadedClass(name);
        if (loaded != null) return loaded;
        try (var in = Main.class.getResourceAsStream(file + ".class")) {
            byte[] bytes = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1).replace(file, name).getBytes(StandardCharsets.ISO_8859_1);
            return defineClass(name, bytes, 0, bytes.length);
        } catch (java.io.IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }

    static void link(String subject, String asBase) throws Exception {
        String outcome = "links";
        try {
            Class.forName(subject, true, new Main(subject, asBase));
        } catch (LinkageError e) {
            outcome = e.getClass().getName();
        }
        System.out.println(subject + " with " + asBase + " as Base: " + outcome);
    }

    public static void main(String[] args) throws Exception {
        for (String subject : new String[] {"AsBase49", "AsBase52", "BaseAsRoot49", "BaseAsRoot52", "Joined"}) {
            link(subject, null);
            link(subject, "Else");
        }
        for (String own : new String[] {"Up49", "Up52", "No49", "No52"}) link("Base", own);
        for (String name : new String[] {"Self", "Twin"}) {
            try (var in = Main.class.getResourceAsStream(name + ".class")) {
                java.lang.invoke.MethodHandles.lookup().defineHiddenClass(in.readAllBytes(), true);
                System.out.println("hidden " + name + ": links");
            } catch (LinkageError e) {
                System.out.println("hidden " + name + ": " + e.getClass().getName());
            }
        }
    }
}
