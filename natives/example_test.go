package natives_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tosvm/tosvm/engine"
	"github.com/tosvm/tosvm/natives"
)

// The class Subject has
//
//	static native int add(int a, int b);
//	static int sum(int n) { ... } // adds up the numbers below n, with add
func ExampleBind() {
	vm, err := engine.New(engine.Config{ClassPath: []string{classes}})
	if err != nil {
		log.Fatal(err)
	}
	defer vm.Close()
	if err := natives.Bind(vm, "Subject.add", func(a, b int32) int32 { return a + b }); err != nil {
		log.Panic(err)
	}
	fmt.Println(engine.Call[int](context.Background(), vm, "Subject.sum", 5))
	fmt.Println(natives.Bind(vm, "Subject.add", func(a, b string) int32 { return 0 }))
	// Output:
	// 10 <nil>
	// cannot bind 'int Subject.add(int, int)': parameter 1: Go's string does not fit Java's int
}

// A native can call back into Java, and throw. The class Subject has
//
//	static native void fail(String how) throws IOException;
//	static String caught(String how) { ... } // calls fail, and describes what it throws
func ExampleBind_throw() {
	vm, err := engine.New(engine.Config{ClassPath: []string{classes}})
	if err != nil {
		log.Fatal(err)
	}
	defer vm.Close()
	err = natives.Bind(vm, "Subject.fail", func(ctx context.Context, how string) error {
		loud, err := engine.Call[string](ctx, vm, "java.lang.String.toUpperCase()", how)
		if err != nil {
			return err
		}
		return &engine.Exception{Class: "java.io.IOException", Message: loud}
	})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(engine.Call[string](context.Background(), vm, "Subject.caught", "disk full"))
	// Output: java.io.IOException: DISK FULL <nil>
}
