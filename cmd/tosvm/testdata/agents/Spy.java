import java.lang.instrument.Instrumentation;

/** An agent that says what it was given, and a program that says what it finds. */
public class Spy {
    static Instrumentation tool;

    public static void premain(String options, Instrumentation given) { report("premain", options, given); }

    public static void agentmain(String options, Instrumentation given) { report("agentmain", options, given); }

    static void report(String method, String options, Instrumentation given) {
        if ("fail".equals(options)) throw new IllegalStateException("as asked");
        tool = given;
        System.out.println(method + " [" + options + "] redefines=" + given.isRedefineClassesSupported() + " retransforms="
                + given.isRetransformClassesSupported() + " prefixes=" + given.isNativeMethodPrefixSupported());
    }

    public static void main(String[] names) throws Exception {
        for (String name : names) {
            Class<?> c = Class.forName(name);
            ClassLoader loader = c.getClassLoader();
            boolean resource = ClassLoader.getPlatformClassLoader().getResource(name.replace('.', '/') + ".class") != null;
            System.out.println(name + " loader=" + (loader == null ? "boot" : loader.getName()) + " resource=" + resource
                    + " " + c.getPackage() + " module=" + c.getModule().getName());
        }
        System.out.println("main");
    }
}
