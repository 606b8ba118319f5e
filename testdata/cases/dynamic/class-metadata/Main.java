import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.lang.annotation.*;
import java.lang.reflect.*;
import java.util.*;
import java.util.function.Supplier;

/** What Class says of every kind of class. */
public class Main extends Check {
    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.TYPE_USE, ElementType.RECORD_COMPONENT, ElementType.METHOD, ElementType.PARAMETER})
    @interface Mark {
        int i() default 1;
        long j() default 1L << 40;
        float f() default .5f;
        double d() default -0.0;
        String s() default "\0\u00e9";
        Class<?> c() default int[].class;
    }

    sealed interface Shape permits Box, Dot {}
    record Box<T>(@Mark(i = 2) List<T> items, long size) implements Shape, Serializable {}
    enum Dot implements Shape { ONE { }, TWO }
    private static class Secret implements Serializable { static final Object INITIALISED = new Object(); }
    protected abstract class Inner extends @Mark(i = 3) Object {
        @Mark(i = 4) String field;
        abstract @Mark(i = 5) int method(@Mark(i = 6) int a, String... rest) throws java.io.IOException;
    }

    static List<String> sorted(Object[] items) { return items == null ? null : Arrays.stream(items).map(Object::toString).sorted().toList(); }

    static void describe(Class<?> c) {
        p(c.getName(), Integer.toHexString(c.getModifiers()), c.getSimpleName(), c.getCanonicalName(), c.getSuperclass(), c.getInterfaces(),
            c.getDeclaringClass(), c.getEnclosingClass(), c.getEnclosingMethod(), c.getNestHost(), sorted(c.getPermittedSubclasses()),
            c.isRecord(), c.isEnum(), c.getModule().getName(), c.getPackageName(), c.getSigners(), c.desiredAssertionStatus());
    }

    public static void main(String[] args) throws Exception {
        class Local {}
        for (Class<?> c : List.of(Main.class, Mark.class, Shape.class, Box.class, Dot.class, Dot.ONE.getClass(), Secret.class, Secret[][].class,
                Inner.class, Inner[].class, Local.class, new Object() {}.getClass(), int.class, void.class, int[].class, Map.Entry.class)) describe(c);
        p("members", sorted(Main.class.getDeclaredClasses()), sorted(Box.class.getNestMembers()), int[].class.getNestMembers());
        p("no members", int[].class.getDeclaredMethods(), int.class.getDeclaredFields(), int[].class.getDeclaredClasses(), Shape.class.getDeclaredConstructors());
        RecordComponent items = Box.class.getRecordComponents()[0];
        Mark mark = items.getAnnotation(Mark.class);
        p("component", items, items.getGenericType(), items.getAccessor(), items.getAnnotatedType().getAnnotation(Mark.class).i());
        p("annotation", mark.i(), mark.j(), mark.f(), mark.d(), mark.s(), mark.c());
        p("parameters", Box.class.getDeclaredConstructors()[0].getParameters());
        Method method = Inner.class.getDeclaredMethods()[0];
        p("method", method.toGenericString(), method.getParameters(), method.getAnnotatedReturnType().getAnnotation(Mark.class).i(),
            ((Mark) method.getParameterAnnotations()[0][0]).i(), Inner.class.getAnnotatedSuperclass().getAnnotation(Mark.class).i(),
            Inner.class.getDeclaredField("field").getAnnotatedType().getAnnotation(Mark.class).i());
        Field size = Box.class.getDeclaredField("size");
        size.setAccessible(true);
        v("a record's field", () -> size.setLong(new Box<>(null, 1), 2));
        p("serial version", ObjectStreamClass.lookup(Secret.class).getSerialVersionUID());

        Class<?> lambda = ((Supplier<Object>) () -> args).getClass();
        p("lambda", lambda.isHidden(), lambda.isSynthetic(), lambda.getModifiers(), lambda.getNestHost(), lambda.getCanonicalName(),
            lambda.getName().startsWith("Main$$Lambda"), lambda.getProtectionDomain() == Main.class.getProtectionDomain());
        for (String name : List.of("", "java/lang/String", "[I", "[V", "[Ljava.lang.String;", "[Ljava.lang.String", "[[LMain;", "[LGone;", "LMain;", "int", "[", "[X", "main", ".Main"))
            t("forName " + name, () -> Class.forName(name));
        t("forName of a lambda", () -> Class.forName(lambda.getName()));
        t("forName in boot", () -> Class.forName("Main", false, null));
        p("packages", String.class.getPackage(), Arrays.asList(Package.getPackages()).contains(List.class.getPackage()));
        t("abstract", () -> Inner.class.getDeclaredConstructors()[0].newInstance(new Main()));
        t("wrong receiver", () -> method.invoke("x", 1, null));
        t("no receiver", () -> method.invoke(null, 1, null));
        t("wrong count", () -> Object.class.getMethod("toString").invoke("x", 1));
    }
}
