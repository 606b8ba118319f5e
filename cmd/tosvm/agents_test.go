package main

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tosvm/tosvm/internal/testkit/cases"
)

// agentsFolder has the classes of testdata/agents under agents/, and jars that make an agent of Spy.
func agentsFolder(t *testing.T) folder {
	t.Helper()
	built := must(cases.Build("testdata/agents"))
	spy := func(attributes string) string {
		return jar(manifestName, "Manifest-Version: 1.0\n"+attributes,
			"Spy.class", string(must(os.ReadFile(filepath.Join(built, "Spy.class")))))
	}
	till := class("shop/Till")
	dir := newFolder(t, map[string]string{
		"plain.jar": spy("Premain-Class: Spy\nAgent-Class: Spy\n"),
		"able.jar": spy("premain-class: S\r\n py\r\nCan-Redefine-Classes: TRUE\r\nCan-Retransform-Classes: true\r\n" +
			"Can-Set-Native-Method-Prefix: true\r\n\r\nName: Spy.class\r\nPremain-Class: Other\r\n"),
		"launcher.jar":               spy("Main-Class: Spy\nLauncher-Agent-Class: Spy\nCan-Redefine-Classes: true\n"),
		"lib/boot.jar":               spy("Premain-Class: Spy\nBoot-Class-Path: absent.jar two%20words.jar\n"),
		"lib/two words.jar":          jar("shop/Till.class", till),
		"nameless.jar":               spy(""),
		"patch/java/util/Till.class": strings.ReplaceAll(till, "\x00\x09shop/Till", "\x00\x0ejava/util/Till"),
		"junk.jar":                   "junk",
	})
	must(0, os.CopyFS(filepath.Join(string(dir), "agents"), os.DirFS(built)))
	return dir
}

const selfAttaching = "java -Djdk.attach.allowAttachSelf -cp agents Attacher "

func TestAgents(t *testing.T) {
	t.Parallel()
	likeHotSpot(t, agentsFolder(t), map[string]string{
		"java -javaagent:plain.jar -javaagent:able.jar=a=b,ü -javaagent:plain.jar= Spy": "[a=b,ü] redefines=true",
		"JAVA_TOOL_OPTIONS=-javaagent:plain.jar=1 java -javaagent:plain.jar=2 Spy":      "premain [1]",
		"java --limit-modules java.base -javaagent:plain.jar Spy":                       "premain [null]",
		"java -jar launcher.jar":                     "agentmain []",
		"java -javaagent:lib/boot.jar Spy shop.Till": "loader=boot resource=true",
		"java -Xbootclasspath/a:absent:junk.jar -Xbootclasspath/a:classes -cp agents Spy shop.Till": "loader=boot",
		"java --patch-module java.base=patch -cp agents Spy java.util.Till":                         "module=java.base",
		"java -javaagent:junk.jar -cp agents Spy >/dev/null":                                        "junk.jar",
		"java -javaagent:nameless.jar -cp agents Spy >/dev/null":                                    "Premain-Class",
		selfAttaching + "plain.jar=x plain.jar=fail nameless.jar absent.jar absent plain.jar":       "agentmain [x]",
	})
}

func TestAgentsThatAreRefused(t *testing.T) {
	t.Parallel()
	const forbidden = "JAVA_TOOL_OPTIONS=-XX:-EnableDynamicAgentLoading "
	dir := agentsFolder(t)
	for line, want := range map[string]string{
		"java -javaagent:plain.jar=fail Spy; test $? = 1": "IllegalStateException: as asked",
		selfAttaching + "jdwp":                            "jdwp is refused",
		forbidden + selfAttaching + "plain.jar":           "is not enabled",
	} {
		got := dir.run(t, tosvm, line)
		if got.status != 0 || !strings.Contains(got.stderr, want) || strings.Contains(got.stdout, "main") {
			t.Errorf("%s: got %+v, want %q", line, got, want)
		}
	}
}

// HotSpot goes on using its intrinsic, so this is no Java case.
func TestARedefinedMethodIsNoIntrinsic(t *testing.T) {
	t.Parallel()
	dir := agentsFolder(t)
	for _, engine := range cases.Engines() {
		got := dir.run(t, tosvm, "java --engine="+engine+" -javaagent:able.jar -Xbootclasspath/a:agents Intrinsics")
		if !strings.HasSuffix(got.stdout, "roots=9 powers=10\n") {
			t.Errorf("%s: %+v", engine, got)
		}
	}
}

func TestRedefinitionUsesUpNoOptimizations(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("there is no optimizing tier")
	}
	t.Parallel()
	const line = "java --engine=opt,threshold=1000 --stats -javaagent:able.jar -cp agents Reloader"
	got := agentsFolder(t).run(t, tosvm, line)
	if !strings.HasSuffix(got.stdout, "sum=1050000\n") || strings.Contains(got.stderr, "Reloader.hot") {
		t.Errorf("%+v", got)
	}
}
