System.out.println("a snippet runs on " + System.getProperty("java.vm.name") + " " + System.getProperty("java.vm.info"))
System.out.println(System.getProperty("given"))
record Point(int x, int y) { int size() { return x + y; } }
Point point = new Point(3, 4)
int twice(int n) { return 2 * n; }
System.out.println(point + " " + twice(point.size()))

// New bodies, for objects that exist.
record Point(int x, int y) { int size() { return x * y; } }
int twice(int n) { return n + n + 1; }
System.out.println(point + " " + twice(point.size()))

// A new shape resets the variables of that type.
record Point(int x, int y) { int size() { return x; } void more() {} }
System.out.println(point)

// The shell notices that its child has ended.
System.exit(3)
System.out.println("never")
