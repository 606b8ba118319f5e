import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.reflect.Field;
import java.lang.reflect.Method;

/** Reflection and stack traces show the new version, and what was had before still shows the old. */
class Reflected extends Check {
    static String of(Note note) { return note.value() + note.number() + note.kind() + java.util.Arrays.toString(note.more()); }

    static void show(String label, Method m, Field f) {
        p(label, of(m.getAnnotation(Note.class)), of((Note) m.getParameterAnnotations()[0][0]),
                of(f.getAnnotation(Note.class)), m.getExceptionTypes());
    }

    static void run() throws Throwable {
        Class<?> c = Noted_1.class;
        Method before = c.getDeclaredMethod("fail", int.class);
        Field field = c.getDeclaredField("field");
        p("class", of(c.getAnnotation(Note.class)), of(NotedHeir.class.getAnnotation(Note.class)));
        p("line", new Noted_1().fail(0).getStackTrace()[0]);
        Agent.redefine(c, 2);
        p("class", of(c.getAnnotation(Note.class)), of(NotedHeir.class.getAnnotation(Note.class)));
        p("line", new Noted_1().fail(0).getStackTrace()[0]);
        Method after = c.getDeclaredMethod("fail", int.class);
        show("new members", after, c.getDeclaredField("field"));
        p("a type", after.getAnnotatedReturnType().getAnnotation(OnType.class).value(), after.equals(before));
        p("old members", of(before.getAnnotation(Note.class)), before.getExceptionTypes());
        p("an old field", field.getAnnotation(Note.class) != null);
        try {
            new Noted_1().fail(1);
        } catch (NullPointerException e) {
            p("message", e.getMessage());
        }
    }
}

@java.lang.annotation.Inherited
@Retention(RetentionPolicy.RUNTIME)
@interface Note {
    String value();
    long number() default 0;
    ElementType kind() default ElementType.TYPE;
    String[] more() default {};
}

@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE_USE)
@interface OnType { String value(); }

@Note("old class")
class Noted_1 {
    @Note("old field") int[] field;

    @Note(value = "old method", number = 1)
    Throwable fail(@Note("old parameter") int how) { return new Throwable(); }
}

@Note(value = "new class", more = {"a", "b"})
class Noted_2 {
    @Note(value = "new field", kind = ElementType.FIELD) int[] field;

    @Note(value = "new method", number = 1L << 40)
    @OnType("new type") Throwable fail(@Note("new parameter") int how) throws IllegalStateException {
        if (how == 1) field[0]++;
        return new Throwable();
    }
}

class NotedHeir extends Noted_1 {}
