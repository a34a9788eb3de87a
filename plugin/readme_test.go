package plugin_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// readmeProgram matches a complete program and the text block that follows it.
var readmeProgram = regexp.MustCompile("(?s)```go\n(package main\n.*?)```\n.*?```text\n(.*?)```")

func TestReadmeProgramPrintsWhatReadmeSays(t *testing.T) {
	readme, err := os.ReadFile("../README.md")
	if err != nil {
		t.Fatal(err)
	}
	match := readmeProgram.FindStringSubmatch(strings.ReplaceAll(string(readme), "\r\n", "\n"))
	if match == nil {
		t.Fatal("README.md has no program followed by its output")
	}
	program, want := match[1], match[2]

	file := filepath.Join(t.TempDir(), "main.go")
	if err := os.WriteFile(file, []byte(program), 0o600); err != nil {
		t.Fatal(err)
	}
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "go", "run", file)
	cmd.Stderr = &stderr
	got, err := cmd.Output()
	if err != nil {
		t.Fatalf("go run: %v\n%s", err, &stderr)
	}
	if string(got) != want {
		t.Errorf("the program printed\n%s\nbut README.md says\n%s", got, want)
	}
}
