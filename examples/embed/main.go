// Command embed drives a Java object from Go, and serves its native method. In this folder:
//
//	javac -d classes Basket.java
//	go run . classes
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/tosvm/tosvm/engine"
	"github.com/tosvm/tosvm/natives"
)

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func price(item string) (int64, error) {
	if cents, ok := map[string]int64{"apple": 45, "bread": 320}[item]; ok {
		return cents, nil
	}
	return 0, &engine.Exception{Class: "java.util.NoSuchElementException", Message: item}
}

func run(ctx context.Context, classPath []string) error {
	vm, err := engine.New(engine.Config{ClassPath: classPath, Stdout: os.Stdout})
	if err != nil {
		return err
	}
	defer vm.Close()
	if err := natives.Bind(vm, "Basket.price", price); err != nil {
		return err
	}
	basket, err := engine.Call[*engine.Object](ctx, vm, "Basket.new")
	if err != nil {
		return err
	}
	for item, count := range map[string]int{"apple": 6, "bread": 1} {
		if _, err := engine.Call[engine.Void](ctx, vm, "Basket.add", basket, item, count); err != nil {
			return err
		}
	}
	total, err := engine.Call[int64](ctx, vm, "Basket.printBill", basket)
	if err != nil {
		return err
	}
	fmt.Println("total:", total)

	_, err = engine.Call[int64](ctx, vm, "Basket.price", "caviar")
	if e, ok := errors.AsType[*engine.Exception](err); ok {
		fmt.Print(e.StackTrace())
		return nil
	}
	return err
}
