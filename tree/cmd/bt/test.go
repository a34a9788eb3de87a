package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/kaiware-bt/kaiware/tree/btxml"
	"github.com/kaiware-bt/kaiware/tree/btxml/scenario"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// errTestsFailed ends a test whose failures have been printed.
var errTestsFailed = errors.New("tests failed")

// A tester runs scenario files, and prints as go test does.
type tester struct {
	out     io.Writer
	files   disk
	models  *[]btxml.Source
	folders *[]string

	titles    *regexp.Regexp
	isVerbose bool
	coverage  scenario.Coverage

	runs      int
	hasFailed bool
}

func test(args []string, stdout io.Writer) error {
	t := &tester{out: stdout, titles: regexp.MustCompile("")}
	flags := flag.NewFlagSet("test", flag.ContinueOnError)
	t.models, t.folders = modelFlag(flags, &t.files), folderFlag(flags)
	flags.BoolVar(&t.isVerbose, "v", false, "")
	flags.Func("run", "", func(pattern string) (err error) {
		t.titles, err = regexp.Compile(pattern)
		return err
	})
	cover, least := flags.Bool("cover", false, ""), flags.Float64("min", 0, "")
	paths, err := operands(flags, args)
	switch {
	case err != nil:
		return err
	case len(paths) == 0:
		return usagef("test needs a folder or a scenario file")
	case !(*least >= 0 && *least <= 100):
		return usagef("-min takes a percentage from 0 to 100")
	}
	var all []scenario.Files
	for _, path := range paths {
		found, err := t.runPath(path)
		if err != nil {
			return err
		}
		all = append(all, found)
	}
	if t.runs == 0 && !t.hasFailed {
		return fmt.Errorf("no scenario's title matches %q", t.titles)
	}
	if *cover || *least > 0 {
		t.reportCoverage(all, *least)
	}
	if t.hasFailed {
		fmt.Fprintln(t.out, "FAIL")
		return errTestsFailed
	}
	return nil
}

// runPath runs a scenario file, or all those under a folder.
func (t *tester) runPath(typed string) (scenario.Files, error) {
	if requireFolder(typed) == nil {
		const separator = string(filepath.Separator)
		typed = strings.TrimPrefix(strings.TrimSuffix(typed, separator)+separator, "."+separator)
	}
	fsys, name := t.files.locate(typed)
	found, err := scenario.Find(fsys, cmp.Or(name, "."))
	if err != nil {
		return found, t.files.asTyped(err)
	}
	_, workingDir := new(disk).locate("") // t.files would remember it, and rename the files in messages
	ownModels := sync.OnceValue(func() []btxml.Source { return found.Models(workingDir) })
	root := filepath.VolumeName(resolve(filepath.Dir(typed))) + string(filepath.Separator)
	suite := &scenario.Suite{FS: fsys, Coverage: &t.coverage, Options: func(file string) []btxml.Option {
		models := *t.models
		if len(models) == 0 {
			if doc, _ := document.Read(fsys, file); !scenario.HasModel(doc) {
				models = ownModels()
			}
		}
		return []btxml.Option{btxml.Models(models...), btxml.Folders(t.files.fromFile(filepath.Join(root, file), *t.folders)...)}
	}}
	for _, file := range found.Scenarios {
		t.runFile(suite, file)
	}
	return found, nil
}

func (t *tester) runFile(suite *scenario.Suite, file string) {
	scenarios, err := scenario.Read(suite.FS, file)
	t.print("", err)
	runs, failures := 0, 0
	told := map[string]bool{} // a mistake in the tree or in a shared step fails every scenario
	for _, s := range scenarios {
		if !t.titles.MatchString(s.Title) {
			continue
		}
		runs++
		switch err := suite.Run(s, scenario.NewWorld); {
		case err != nil:
			if failures++; !told[err.Error()] {
				told[err.Error()] = true
				fmt.Fprintln(t.out, "--- FAIL:", visible(s.Title))
				t.print("    ", err)
			}
		case t.isVerbose:
			fmt.Fprintln(t.out, "--- PASS:", visible(s.Title))
		}
	}
	t.runs += runs
	switch typed := visible(t.files.typedName(file)); {
	case err != nil:
		t.hasFailed = true
		fmt.Fprintf(t.out, "FAIL\t%s\n", typed)
	case failures > 0:
		t.hasFailed = true
		fmt.Fprintf(t.out, "FAIL\t%s\t%d of %d failed\n", typed, failures, runs)
	case runs > 0:
		fmt.Fprintf(t.out, "ok  \t%s\t%d passed\n", typed, runs)
	}
}

// print writes the mistakes in an error, which may be nil, with their further lines indented.
func (t *tester) print(indent string, err error) {
	if err == nil {
		return
	}
	var mistakes document.Errors
	mistakes.Merge(t.files.asTyped(err))
	for _, m := range mistakes {
		further := ""
		for line := range strings.SplitSeq(m.Error(), "\n") {
			fmt.Fprintln(t.out, indent+further+visible(line))
			further = "    "
		}
	}
}

func (t *tester) reportCoverage(all []scenario.Files, least float64) {
	for _, found := range all {
		found.AddUntestedTrees(&t.coverage)
	}
	report := t.coverage.Report()
	t.print("", report.Gaps.Err())
	fmt.Fprintln(t.out, report.Summary())
	if report.Percent() < least {
		t.hasFailed = true
		fmt.Fprintf(t.out, "the coverage is below %v%%\n", least)
	}
}
