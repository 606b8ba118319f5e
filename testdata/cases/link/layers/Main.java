import java.io.*;
import java.lang.module.*;
import java.util.*;
import java.util.function.Supplier;

/** Modules defined at run time: the VM checks reads and exports when it links. */
public class Main extends Check {
    static ModuleReference module(ModuleDescriptor descriptor) {
        return new ModuleReference(descriptor, null) {
            public ModuleReader open() {
                return new ModuleReader() {
                    public Optional<java.net.URI> find(String name) { return Optional.empty(); }
                    public Optional<InputStream> open(String name) { return Optional.ofNullable(Main.class.getResourceAsStream("/" + name)); }
                    public java.util.stream.Stream<String> list() { return java.util.stream.Stream.empty(); }
                    public void close() {}
                };
            }
        };
    }

    interface Adjustment { void apply(ModuleLayer.Controller controller, Module user, Module library); }

    @SuppressWarnings("unchecked")
    static void attempt(String label, boolean reads, ModuleDescriptor.Builder library, Adjustment adjustment) {
        ModuleDescriptor.Builder user = ModuleDescriptor.newModule("user").version("1.2").exports("user");
        Map<String, ModuleReference> modules = Map.of("user", module((reads ? user.requires("library") : user).build()), "library", module(library.packages(Set.of("library")).build()));
        ModuleFinder finder = new ModuleFinder() {
            public Optional<ModuleReference> find(String name) { return Optional.ofNullable(modules.get(name)); }
            public Set<ModuleReference> findAll() { return Set.copyOf(modules.values()); }
        };
        Configuration configuration = ModuleLayer.boot().configuration().resolve(finder, ModuleFinder.of(), modules.keySet());
        ModuleLayer.Controller controller = ModuleLayer.defineModulesWithOneLoader(configuration, List.of(ModuleLayer.boot()), null);
        ModuleLayer layer = controller.layer();
        adjustment.apply(controller, layer.findModule("user").get(), layer.findModule("library").get());
        t(label, () -> {
            try {
                return ((Supplier<Object>) layer.findLoader("user").loadClass("user.User").getConstructor().newInstance()).get();
            } catch (IllegalAccessError e) {
                return e.getMessage();
            }
        });
    }

    static ModuleDescriptor.Builder library() { return ModuleDescriptor.newModule("library"); }

    public static void main(String[] args) {
        Adjustment none = (c, user, library) -> {};
        attempt("exported", true, library().exports("library"), none);
        attempt("exported to it", true, library().exports("library", Set.of("user")), none);
        attempt("exported to another", true, library().exports("library", Set.of("java.logging")), none);
        attempt("not exported", true, library(), none);
        attempt("open", true, ModuleDescriptor.newOpenModule("library"), none);
        attempt("not read", false, library().exports("library"), none);
        attempt("read later", false, library().exports("library"), (c, user, library) -> c.addReads(user, library));
        attempt("exported later", true, library(), (c, user, library) -> c.addExports(library, "library", user));
    }
}
