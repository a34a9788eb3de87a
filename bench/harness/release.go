package harness

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// releaseFile holds the hash of the released commit.
const releaseFile = ".ci/release"

// ReleaseName returns the name of an engine's counterpart in the release, or ""
// unless its own name begins with "kaiware".
func ReleaseName(engine string) string {
	if variant, ok := strings.CutPrefix(engine, "kaiware"); ok {
		return "release" + variant
	}
	return ""
}

// Released returns the counterparts of those engines that have one. Only Measure
// can run them, with Plan.Release set.
func Released(engines []Engine) (released []Engine) {
	for _, e := range engines {
		if name := ReleaseName(e.Name); name != "" {
			released = append(released, Engine{Name: name, Omits: e.Omits, original: e.Name})
		}
	}
	return released
}

// TempRelease is BuildRelease into a temporary file, which remove deletes.
func TempRelease() (program string, remove func(), err error) {
	dir, err := os.MkdirTemp("", "kaiware-bench")
	if err != nil {
		return "", nil, err
	}
	program, remove = filepath.Join(dir, "bench.exe"), func() { _ = os.RemoveAll(dir) } // Windows needs the suffix
	if err := BuildRelease(program); err != nil {
		remove()
		return "", nil, err
	}
	return program, remove, nil
}

// BuildRelease writes to program the working tree's bench command, built against
// the released library. It needs git and go, and must run inside the checkout.
// The build tag "release" leaves out the files that use a later API.
func BuildRelease(program string) error {
	program, err := filepath.Abs(program)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "kaiware-release")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err = copySources(dir); err == nil {
		// With -trimpath the build cache serves, although dir is new.
		_, err = output(dir, "go", "build", "-trimpath", "-buildvcs=false", "-tags=release", "-o", program, "./bench")
	}
	if err != nil {
		return fmt.Errorf("building the release: %w", err)
	}
	return nil
}

// copySources fills dir with the released commit, but the working tree's bench.
func copySources(dir string) error {
	top, err := output(".", "git", "rev-parse", "--show-toplevel")
	if err != nil {
		return err
	}
	root := strings.TrimSpace(string(top))
	commit, err := os.ReadFile(filepath.Join(root, releaseFile))
	if err != nil {
		return err
	}
	archive, err := output(root, "git", "archive", "--format=zip", "-0", "--end-of-options", strings.TrimSpace(string(commit)), ":!bench")
	if err != nil {
		return fmt.Errorf("%s must name a commit that this clone has: %w", releaseFile, err)
	}
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return err
	}
	if err := os.CopyFS(dir, files); err != nil {
		return err
	}
	return os.CopyFS(filepath.Join(dir, "bench"), os.DirFS(filepath.Join(root, "bench")))
}

// output runs a program in dir. Its error includes what the program complained of.
func output(dir, program string, args ...string) ([]byte, error) {
	var complaint bytes.Buffer
	process := exec.Command(program, args...)
	process.Dir, process.Stderr = dir, &complaint
	process.Env = append(process.Environ(), "GOWORK=off") // a workspace would lead back to today's library
	out, err := process.Output()
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w\n%s", program, args[0], err, bytes.TrimSpace(complaint.Bytes()))
	}
	return out, nil
}
