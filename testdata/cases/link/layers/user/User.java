package user;

public class User implements java.util.function.Supplier<Object> {
    public Object get() { return library.Library.where(); }
}
