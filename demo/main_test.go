package main

import (
	"io"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

func output(t *testing.T, args string) string {
	t.Helper()
	var out strings.Builder
	if err := run(strings.Fields(args), &out); err != nil {
		t.Fatalf("demo %s: %v", args, err)
	}
	return out.String()
}

func wantError(t *testing.T, want string, args ...string) {
	t.Helper()
	if err := run(args, io.Discard); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("demo %v: got error %v, want %q in it", args, err, want)
	}
}

func TestChecksumDependsOnlyOnFlags(t *testing.T) {
	line := regexp.MustCompile(`(?m)^checksum +[0-9a-f]{16}$`)
	checksum := func(flags string) string {
		return line.FindString(output(t, "-headless -agents 100 -frames 200 -seed 7 "+flags))
	}
	first := checksum("")
	for _, flags := range []string{"-seed 8", "-agents 101", "-frames 201"} {
		if checksum(flags) == first {
			t.Errorf("%s does not change %q", flags, first)
		}
	}
	for _, flags := range []string{"", "-trees sim/trees"} {
		if again := checksum(flags); again != first {
			t.Errorf("the same run gave %q, then with %q %q", first, flags, again)
		}
	}
}

func TestHeadlessFigures(t *testing.T) {
	for args, want := range map[string]string{
		"-agents 300": `^frames +600\nagents +\d+: [1-9]\d* sheep, [1-9]\d* lambs, 6 wolves\n` +
			`simulation +[\d.]+ ms a frame\ntrees +[\d.]+ ms of that\nheap +[1-9].* used, peak at most [1-9].*\n` +
			`walking +[1-9]\d*\ngrazing +[1-9]\d*\nresting +[1-9]\d*\n(\w+ +\d+\n){5}checksum `,
		"-agents 0 -frames 1": `^frames +1\nagents +0: .*\n.*\n.*\nheap +0 KiB used`,
	} {
		if got := output(t, "-headless "+args); !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("%s printed\n%swant a match for %s", args, got, want)
		}
	}
}

func TestHelpListsTheFlags(t *testing.T) {
	help := output(t, "-h")
	for _, flag := range []string{"-agents N", "-workers N", "-seed N", "-frames N", "-screenshot FILE", "-trees DIR", "-inspect", "-headless"} {
		if !strings.Contains(help, flag) {
			t.Errorf("no %q in\n%s", flag, help)
		}
	}
}

func TestBadFlags(t *testing.T) {
	dir := t.TempDir()
	missing := filepath.Join(dir, "missing")
	wantError(t, "-agents is -1, must be from 0 to 100000", "-agents", "-1")
	wantError(t, "-agents is 100001, must be from 0 to 100000", "-agents", "100001")
	wantError(t, `"many" for flag -agents`, "-agents", "many")
	wantError(t, `"-1" for flag -seed`, "-seed", "-1")
	wantError(t, "-workers is -1, must be from 0 to 64", "-workers", "-1")
	wantError(t, "-workers is 65, must be from 0 to 64", "-workers", "65")
	wantError(t, "-frames is -5, must not be negative", "-frames", "-5")
	wantError(t, "not defined: -sheep", "-sheep")
	wantError(t, "-workbench needs an address", "-workbench", "-trees", "sim/trees")
	wantError(t, `unexpected argument "500"`, "500")
	wantError(t, "cannot go with -headless", "-headless", "-screenshot", "a.png")
	wantError(t, "-inspect needs a window", "-headless", "-inspect")
	wantError(t, dir+" is a folder", "-screenshot", dir)
	wantError(t, "no folder "+missing, "-screenshot", filepath.Join(missing, "a.png"))
	wantError(t, "-trees: there is no folder "+missing, "-trees", missing)
	wantError(t, "sheep.xml", "-trees", dir)
}

func TestNoDisplayPointsToHeadless(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux finds its display through DISPLAY")
	}
	t.Setenv("DISPLAY", "")
	wantError(t, "no display: DISPLAY is not set; use -headless")
}
