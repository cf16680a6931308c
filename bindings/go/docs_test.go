package errwarden_test

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"errwarden.example/go/internal/testengine"
)

func TestTheFirstExampleRuns(t *testing.T) {
	output := testengine.Must(exec.Command("go", "run", "./examples/decide").Output())
	if string(output) != "unavailable indeterminate verify_first\n" {
		t.Errorf("%s", output)
	}
}

func TestTheManualShowsOnlyCodeThatRuns(t *testing.T) {
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	examples := words(read("examples/decide/main.go") + read("httpwarden/example_test.go") + read("mcpwarden/example_test.go"))
	blocks := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(read("../../docs/go.md"), -1)
	if len(blocks) == 0 {
		t.Fatal("no examples")
	}
	for _, block := range blocks {
		if !strings.Contains(examples, words(block[1])) {
			t.Errorf("in no example:\n%s", block[1])
		}
	}
}

func TestOnlyMcpwardenImportsTheMCPSDK(t *testing.T) {
	imports := string(testengine.Must(exec.Command("go", "list", "-deps", ".", "./httpwarden").Output()))
	if strings.Contains(imports, "modelcontextprotocol") || !strings.Contains(imports, "wazero") {
		t.Error(imports)
	}
}
