package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/tosvm/tosvm/internal/testkit/cases"
	"github.com/tosvm/tosvm/internal/testkit/jdktest"
)

// watched is a running testdata/tools/Watched.java.
type watched struct {
	*exec.Cmd
	dir    folder
	pid    string
	input  io.Closer
	output *bufio.Reader
}

func toolClasses() string { return must(cases.Build("testdata/tools")) }

// watch starts the program, with some options before its name, and waits until it is ready.
func watch(t *testing.T, jvm []string, words string) *watched {
	t.Helper()
	line := slices.Concat(jvm, []string{"-cp", toolClasses()}, strings.Fields(words))
	w := &watched{Cmd: exec.CommandContext(t.Context(), line[0], line[1:]...), dir: folder(t.TempDir())}
	w.Dir = string(w.dir)
	w.input = must(w.StdinPipe())
	w.output = bufio.NewReader(must(w.StdoutPipe()))
	w.Stderr = w.Stdout
	must(0, w.Start())
	w.pid = strconv.Itoa(w.Process.Pid)
	if first, err := w.output.ReadString('\n'); first != "ready\n" {
		t.Fatalf("the program began with %q, error %v", first, err)
	}
	return w
}

// files lists what the VM has in /tmp.
func (w *watched) files() []string {
	return slices.Concat(must(filepath.Glob("/tmp/hsperfdata_*/"+w.pid)), must(filepath.Glob("/tmp/.java_pid"+w.pid)))
}

// end lets the program end. It must have printed nothing more, and leave nothing.
func (w *watched) end(t *testing.T) {
	t.Helper()
	must(0, w.input.Close())
	rest := must(io.ReadAll(w.output))
	if err := w.Wait(); err != nil || len(rest) > 0 || len(w.files()) > 0 {
		t.Errorf("the program ended with error %v, printed %q and left %v", err, rest, w.files())
	}
}

// expect runs a line of the shell, in which PID is the program, and looks for some patterns in all that it prints.
func (w *watched) expect(t *testing.T, line string, patterns ...string) {
	t.Helper()
	withID := strings.NewReplacer("PID", w.pid).Replace
	got := w.dir.run(t, tosvm, "exec 2>&1; "+withID(line)).stdout
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + withID(pattern)).MatchString(got) {
			t.Errorf("%s printed nothing like %s:\n%s", line, pattern, got)
		}
	}
}

const (
	keptRow     = `^ +\d+: +1234 +\d+  Watched\$Kept$`
	oneDeadlock = `(?s)^"first":\n  waiting to lock monitor .*held by "second".*^Found 1 deadlock`
)

// TestToolsOfEachJDK has tosvm on one side of the attach mechanism, and HotSpot on the other.
func TestToolsOfEachJDK(t *testing.T) {
	for _, library := range jdktest.Installed(t) {
		bin := filepath.Join(library.Home, "bin")
		onLibrary := slices.Concat([]string{"env", "JAVA_HOME=" + library.Home}, tosvm)
		tool := "JAVA_HOME=" + library.Home + " java -m jdk.jcmd/sun.tools."
		for name, side := range map[string]struct {
			target      []string
			jps, jstack string
		}{
			"target": {onLibrary, bin + "/jps", bin + "/jstack"},
			"tool":   {[]string{bin + "/java"}, tool + "jps.Jps", tool + "jstack.JStack"},
		} {
			t.Run(fmt.Sprint(library.Feature, "/", name), func(t *testing.T) {
				t.Parallel()
				w := watch(t, side.target, "-Xmx40m -Dcolour=red Watched one two")
				w.expect(t, side.jps+" -lmv", `^PID Watched one two -Xmx40m -Dcolour=red$`)
				w.expect(t, side.jstack+" -l PID", oneDeadlock,
					`^"second" #\d+ .*daemon prio=5 .*waiting on condition.*\n   .*State: WAITING \(parking\)`,
					`^\t- parking to wait for  <0x\w+> \(a .*NonfairSync\)\n\tat .*LockSupport.park\(java.base@`,
					`\(Watched.java:\d+\)\n\t- locked <0x\w+> \(a java.lang.Object\)`,
					`Locked ownable synchronizers:\n\t- <0x\w+> \(a .*NonfairSync\)`)
				w.end(t)
			})
		}
	}
}

func TestCommands(t *testing.T) {
	t.Parallel()
	w := watch(t, tosvm, "-Xmx40m -Dcolour=red -XX:+EnableDynamicAgentLoading Watched one")
	agent := filepath.Join(t.TempDir(), "agent.jar")
	must(0, os.WriteFile(agent, []byte(jar("META-INF/MANIFEST.MF", "Agent-Class: Watched\n")), 0o644))
	w.expect(t, "jmap -histo PID", keptRow, ` 77 +\d+  Watched\$Dropped$`, `^Total +\d+ +\d+$`)
	w.expect(t, "jmap -histo:live PID | grep Watched.[KD] | wc -l; stat -c %a /tmp/.java_pidPID", `^1\n600$`)
	w.expect(t, "jmap -dump:live,gz=1,file=a.gz PID; zcat a.gz | head -c 18; stat -c %a a.gz",
		`^Heap dump file created \[\d+ bytes`, `^JAVA PROFILE 1.0.2600$`)
	w.expect(t, "jinfo -flag +HeapDumpOnOutOfMemoryError PID")
	commands := `help
		help GC.heap_dump
		VM.version
		VM.set_flag HeapDumpPath "a folder"
		VM.flags
		JVMTI.agent_load ` + agent + ` a=b
		VM.system_properties
		VM.command_line
		VM.uptime
		GC.run
		GC.run_finalization
		GC.finalizer_info
		GC.heap_info
		GC.class_histogram
		GC.heap_dump -all old
		GC.heap_dump link
		GC.heap_dump filename=b-%p.hprof
		Thread.print
		ManagementAgent.status
		JFR.start`
	w.expect(t, "echo precious >old; ln -s absent link; jcmd PID -f <(echo '"+commands+"'); echo $?; cat old; ls",
		`^Thread.print$`, `^Syntax : GC.heap_dump \[options\] <filename>$`, `^JDK \d+`,
		`-XX:\+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=a folder -XX:MaxHeapSize=41943040`, `^colour=red$`,
		`^agent=a\\=b$`, `^jvm_args: -Xmx40m -Dcolour=red .*\njava_command: Watched one$`, `^\d+\.\d{3} s$`,
		`^No instances waiting`,
		`^ Tenured Gen +total \d+K, used [1-9]`, keptRow, oneDeadlock, `^Agent: disabled$`,
		`^Unable to create old: File exists$`, `^Unable to create link: File exists$`,
		`JFR.start is refused: .*\n1\nprecious\na.gz\nb-PID.hprof\nlink\nold\n\z`)
	w.expect(t, "rm /tmp/.java_pidPID; jcmd PID VM.nothing", `Unknown diagnostic command VM.nothing`)
	w.end(t)
}

func TestFullHeapStillAnswers(t *testing.T) {
	t.Parallel()
	w := watch(t, tosvm, "-Xmx8m Watched full")
	w.expect(t, `jcmd PID -f <(printf 'Thread.print -l\nGC.class_histogram\nGC.heap_dump a')`,
		oneDeadlock, `^ +1: +\d{6} .*\[Ljava.lang.Object;`, `^Heap dump file created`)
	w.end(t)
}

// TestUnwatched holds a program that nobody looks into to its one file, and no socket.
func TestUnwatched(t *testing.T) {
	for options, files := range map[string]int{"": 1, "-XX:-UsePerfData": 0, "-XX:+PerfDisableSharedMem": 0} {
		t.Run(options, func(t *testing.T) {
			t.Parallel()
			w := watch(t, tosvm, options+" Watched")
			if len(w.files()) != files {
				t.Errorf("the VM has %v", w.files())
			}
			w.expect(t, "ls -l /proc/PID/fd | grep -c socket:", `\A0$`)
			w.end(t)
		})
	}
}

func TestAttachDisabled(t *testing.T) {
	t.Parallel()
	w := watch(t, tosvm, "-XX:+DisableAttachMechanism -XX:+StartAttachListener Watched")
	w.expect(t, "jcmd PID VM.version", "does not support the attach mechanism")
	w.end(t)
}

// TestAttachWithoutSignals has a VM that SIGQUIT would end.
func TestAttachWithoutSignals(t *testing.T) {
	t.Parallel()
	w := watch(t, tosvm, "-Xrs Watched")
	w.expect(t, "jcmd PID VM.version", "^tosvm version")
	must(0, w.Process.Signal(syscall.SIGKILL))
	_ = w.Wait() // it was killed
	_ = os.Remove("/tmp/.java_pid" + w.pid)
	watch(t, tosvm, "Watched").end(t)
	if len(w.files()) > 0 {
		t.Errorf("the next VM has left %v of the one that was killed", w.files())
	}
}

// TestToolAfterOutOfMemory runs a tool while the VM waits for it at a safepoint.
func TestToolAfterOutOfMemory(t *testing.T) {
	t.Parallel()
	got := folder(t.TempDir()).run(t, tosvm, "mkdir dumps; java -Xmx8m -XX:+HeapDumpOnOutOfMemoryError "+
		"-XX:HeapDumpPath=dumps '-XX:OnOutOfMemoryError=jstack %p' -cp "+toolClasses()+" Watched full && ls dumps")
	if !regexp.MustCompile(`\nready\njava_pid\d+\.hprof\n$`).MatchString(got.stdout) ||
		!strings.Contains(got.stderr, "the VM is stopped until") {
		t.Errorf("got %+v", got)
	}
}

func TestManaged(t *testing.T) {
	t.Parallel()
	line := "java -Xmx128m -XX:+UseSerialGC -Djdk.attach.allowAttachSelf -Djava.rmi.server.hostname=127.0.0.1 -cp " +
		toolClasses() + " Managed"
	want := folder(t.TempDir()).run(t, []string{must(cases.HotSpot())}, line)
	if got := folder(t.TempDir()).run(t, tosvm, line); got.status != 0 || got.stdout != want.stdout {
		t.Errorf("got %+v\nHotSpot: %+v", got, want)
	}
}

// TestAgentNeedsPasswords leaves authentication at its default, which is on.
func TestAgentNeedsPasswords(t *testing.T) {
	t.Parallel()
	const agent = " -Dcom.sun.management.jmxremote."
	got := folder(t.TempDir()).run(t, tosvm, "java"+agent+"host=127.0.0.1"+agent+"port=0"+agent+"password.file=absent"+
		" -cp "+toolClasses()+" Watched")
	if got.status != 1 || got.stdout != "" || !strings.Contains(got.stderr, "Password file not found: absent") {
		t.Errorf("got %+v", got)
	}
}
