import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.graalvm.visualvm.lib.jfluid.heap.*;

/** Prints what a dump of Subject holds, in terms that do not depend on the JVM. */
public class Reader {
    static Heap heap;

    static List<Instance> all(String name) { return heap.getJavaClassByName(name).getInstances(); }

    static String text(Instance string) {
        List<String> bytes = ((PrimitiveArrayInstance) string.getValueOfField("value")).getValues();
        return "coder " + string.getValueOfField("coder") + " " + bytes;
    }

    static String show(Object value) {
        if (value instanceof PrimitiveArrayInstance array) {
            List<String> values = array.getValues();
            int length = array.getLength();
            return array.getJavaClass().getName() + " " + length + values.subList(Math.max(0, length - 2), length);
        }
        if (value instanceof ObjectArrayInstance array) return array.getValues().stream().map(Reader::show).toList() + "";
        if (value instanceof Instance object) {
            String name = object.getJavaClass().getName();
            return name.equals("java.lang.String") ? text(object) : name;
        }
        return String.valueOf(value);
    }

    /** Names the classes along the shortest path to a root, and the frames that hold that root. */
    static String path(Instance object) {
        List<String> path = new ArrayList<>();
        for (; !object.isGCRoot(); object = object.getNearestGCRootPointer()) {
            JavaClass mirrored = heap.getJavaClassByID(object.getInstanceId());
            if (mirrored != null) return path + " from a static of " + mirrored.getName();
            path.add(object.getJavaClass().getName());
        }
        JavaClass mirrored = heap.getJavaClassByID(object.getInstanceId());
        if (mirrored != null) return path + " from a static of " + mirrored.getName();
        TreeSet<String> holders = new TreeSet<>();
        for (GCRoot root : heap.getGCRoots(object)) {
            if (root instanceof JavaFrameGCRoot frame) {
                ThreadObjectGCRoot thread = frame.getThreadGCRoot();
                holders.add(thread.getStackTrace()[frame.getFrameNumber()].getMethodName() + " on "
                        + show(thread.getInstance().getValueOfField("name")));
            }
        }
        return path + " from " + object.getJavaClass().getName() + " in " + holders;
    }

    public static void main(String[] args) throws Exception {
        heap = HeapFactory.createHeap(new File(args[0] + ".hprof"));
        Instance shapes = all("Subject$Shapes").get(0);
        for (FieldValue field : shapes.getFieldValues().stream()
                .sorted((a, b) -> a.getField().getName().compareTo(b.getField().getName())).toList()) {
            String name = field.getField().getName();
            System.out.println(field.getField().getDeclaringClass().getName() + "." + name + " = "
                    + show(shapes.getValueOfField(name)));
        }
        JavaClass subject = heap.getJavaClassByName("Subject");
        System.out.println("RATIO = " + subject.getValueOfStaticField("RATIO"));
        System.out.println("loader: " + show(subject.getClassLoader()));
        System.out.println("shapes: " + path((Instance) shapes.getValueOfField("large")));
        System.out.println("shapes retain their array: " + (shapes.getRetainedSize() > 2_800_000));
        System.out.println("in a frame: " + path(all("Subject$InFrame").get(0)));
        System.out.println("in a hot frame: " + path(all("Subject$InHotFrame").get(0)));
        System.out.println("garbage: " + (args[0].equals("all") ? all("Subject$Garbage").size()
                : heap.getJavaClassByName("Subject$Garbage").getInstancesCount()));

        JavaClass plugin = ((Instance) subject.getValueOfStaticField("plugin")).getJavaClass();
        System.out.println("plugin's loader: " + show(plugin.getClassLoader()));
        System.out.println("plugin's state: " + path((Instance) plugin.getValueOfStaticField("STATE")));

        TreeSet<String> frames = new TreeSet<>();
        for (GCRoot root : heap.getGCRoots()) {
            if (root instanceof ThreadObjectGCRoot thread) {
                Stream.of(thread.getStackTrace()).filter(frame -> frame.getMethodName().matches("main|hold|fill"))
                        .forEach(frame -> frames.add(frame.toString()));
            }
        }
        System.out.println("frames: " + frames);
        if (args[0].equals("full")) {
            List<Instance> hoard = all("long[]").stream().filter(array -> array.getSize() >= 80_000).toList();
            System.out.println("hoard: " + (hoard.size() > 300) + " " + path(hoard.get(hoard.size() / 2)));
        }
    }
}
