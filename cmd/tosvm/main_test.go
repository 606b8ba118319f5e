package main

import (
	"flag"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tosvm/tosvm/internal/startup/home"
)

var otherCommand = flag.String("tosvm", "",
	"test this command, such as an emulator and a binary, and not the package's own code")

// tosvm is the command under test.
var tosvm []string

// TestMain makes the test's own binary the command, under a link of that name. It saves a build.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "tosvm" || len(os.Args) > 1 && os.Args[1] == home.LaunchOption {
		main()
	}
	flag.Parse()
	tosvm = strings.Fields(*otherCommand)
	if len(tosvm) == 0 {
		self, err := os.Executable()
		if err != nil {
			log.Fatal(err)
		}
		dir, err := os.MkdirTemp("", "tosvm-test")
		if err != nil {
			log.Fatal(err)
		}
		defer os.RemoveAll(dir)
		tosvm = []string{filepath.Join(dir, "tosvm")}
		if err := os.Symlink(self, tosvm[0]); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}
