package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// Extension ends the name of a scenario file.
const Extension = ".scenario"

// The limits of a file.
const (
	maxFileBytes = 4 << 20
	maxLineBytes = 4 << 10
	maxMistakes  = 50
	maxGameTime  = time.Hour // of one scenario
)

// A Scenario is one test of a tree.
type Scenario struct {
	Title string

	pos           document.Position // of the line with the title
	tree          treeName
	treePos       document.Position // of the line that names the tree, or else of the file
	shared, steps []step            // the steps before the file's first scenario, and its own
}

// A treeName says which tree to load.
type treeName struct{ file, id string }

func (s *Scenario) allSteps() []step { return slices.Concat(s.shared, s.steps) }

// Read returns the scenarios of a file, or else all the mistakes that show without its tree.
func Read(fsys fs.FS, name string) ([]*Scenario, error) {
	content, err := readText(fsys, name)
	if err != nil {
		return nil, topOf(name).explain(err)
	}
	return parseFile(name, content)
}

func topOf(file string) text { return text{pos: document.Position{File: file, Line: 1, Column: 1}} }

func parseFile(name, content string) ([]*Scenario, error) {
	top := topOf(name)
	r := reader{head: Scenario{tree: treeName{file: strings.TrimSuffix(name, path.Ext(name)) + ".xml"}, treePos: top.pos}}
	for line := top; content != "" && len(r.mistakes) < maxMistakes; line.pos.Line++ {
		line.value, content, _ = strings.Cut(content, "\n")
		r.mistakes.Merge(r.readLine(line))
	}
	if len(r.mistakes) == 0 && len(r.scenarios) == 0 {
		return nil, top.errorf("the file has no scenario; begin one with a line such as: scenario it eats when it is hungry")
	}
	if len(r.mistakes) == 0 { // since a line with a mistake may have been an expectation
		for _, s := range r.scenarios {
			if !slices.ContainsFunc(s.steps, isExpectation) && len(r.mistakes) < maxMistakes {
				r.mistakes.Addf(s.pos, "the scenario expects nothing, so it cannot fail; add a line such as: expect Walk is running")
			}
		}
	}
	if len(r.mistakes) > 0 {
		return nil, r.mistakes.Err()
	}
	return r.scenarios, nil
}

func readText(fsys fs.FS, name string) (string, error) {
	data, err := document.ReadAtMost(fsys, name, maxFileBytes+1)
	switch {
	case err != nil:
		return "", fmt.Errorf("cannot read the file: %w", cmp.Or(errors.Unwrap(err), err))
	case len(data) > maxFileBytes:
		return "", fmt.Errorf("the file is larger than %d MiB; split it", maxFileBytes>>20)
	}
	return document.Decode(data)
}

// A reader gathers the lines of a file.
type reader struct {
	head      Scenario // what stands before the first scenario
	hasTree   bool
	scenarios []*Scenario
	titles    map[string]int // the line of each
	mistakes  document.Errors
}

func (r *reader) readLine(line text) error {
	if len(line.value) > maxLineBytes {
		return line.errorf("the line is longer than %d KiB", maxLineBytes>>10)
	}
	line = line.withoutComment()
	switch word, rest := line.cutWord(); strings.TrimSuffix(word.value, ":") {
	case "":
		return nil
	case "scenario":
		return r.beginScenario(line, rest.unquoted())
	case "tree":
		return r.nameTree(line, rest)
	}
	s, err := parseStep(line)
	to := &r.head
	if len(r.scenarios) > 0 {
		to = r.scenarios[len(r.scenarios)-1]
	}
	if err == nil {
		to.steps = append(to.steps, s)
	}
	return err
}

func (r *reader) beginScenario(line text, title string) error {
	r.scenarios = append(r.scenarios, &Scenario{Title: title, pos: line.pos, tree: r.head.tree, treePos: r.head.treePos, shared: r.head.steps})
	switch {
	case title == "":
		return line.errorf("the scenario has no title; say what it shows, as in: scenario it eats when it is hungry")
	case r.titles[title] > 0:
		return line.errorf("line %d has this title too; give each scenario its own", r.titles[title])
	case r.titles == nil:
		r.titles = map[string]int{}
	}
	r.titles[title] = line.pos.Line
	return nil
}

func (r *reader) nameTree(line, rest text) error {
	file, id := rest.cutWord()
	switch {
	case r.hasTree || len(r.scenarios) > 0:
		return line.errorf("a file tests one tree, which it names once, before its first scenario")
	case file.value == "":
		return line.errorf("name a tree file, as in: tree guard.xml")
	}
	r.hasTree, r.head.treePos = true, file.pos
	r.head.tree = treeName{path.Join(path.Dir(line.pos.File), strings.ReplaceAll(file.unquoted(), `\`, "/")), id.unquoted()}
	return nil
}
