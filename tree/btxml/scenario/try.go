package scenario

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
	"github.com/kaiware-bt/kaiware/tree/btxml/internal/rehearsal"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// A Try runs a tree with no game, while a designer takes steps one by one. It can write those as a scenario.
type Try struct {
	loaded *loadedTree
	run    *run

	lines  []string
	frames int // since the last line
}

// An Input is something that a step can set or send.
type Input = rehearsal.Input

// A Leaf is one of the game's nodes, which a step can tell what to do.
type Leaf struct {
	Node        tree.NodeRef
	Name        string // as a step writes it; no other node has it
	IsCondition bool
	Outputs     []string
}

// NewTry loads a tree with its models alone.
func NewTry(file btxml.Source, options ...btxml.Option) (*Try, error) {
	t := &Try{loaded: new(loadedTree)}
	return t, t.loaded.load(file, nil, options)
}

// Tree returns the tree to give to the agent.
func (t *Try) Tree() *tree.Tree { return t.loaded.stage.Tree() }

// Inputs lists the variables, sensors, functions and events.
func (t *Try) Inputs() []Input { return t.loaded.stage.Inputs() }

// Leaves lists the game's nodes, in depth-first order.
func (t *Try) Leaves() (leaves []Leaf) {
	for n := range nodesOf(t.Tree()) {
		if p := t.loaded.partOf[n]; p != nil {
			leaves = append(leaves, Leaf{n, t.loaded.nameOf(n), p.Kind == document.Condition, p.Outputs})
		}
	}
	return leaves
}

// Begin starts afresh, with an agent that has not been ticked. Its owner runs frames that last [Frame], with a
// seed of zero, and calls [Try.AfterFrame] after each.
func (t *Try) Begin(world donburi.World, agent tree.Agent) (err error) {
	t.lines, t.frames = nil, 0
	t.run, err = newRun(t.loaded, World{World: world, Agent: agent, Frame: Frame})
	return err
}

// AfterFrame notes that a frame has run.
func (t *Try) AfterFrame() {
	t.frames++
	t.run.needsFrame = false
	_ = t.run.journal.CatchUp() // the owner's system has reported any fault
}

// Do takes a step between frames, and notes it unless it has a mistake. The step cannot wait or expect.
func (t *Try) Do(line string) error {
	if len(line) > maxLineBytes || strings.ContainsAny(line, "\r\n") {
		return fmt.Errorf("a step is one line of at most %d KiB", maxLineBytes>>10)
	}
	written := text{value: line}.withoutComment()
	s, err := parseStep(written)
	if _, waits := s.(waitStep); waits || isExpectation(s) {
		return errors.New("only a scenario file can wait or expect")
	}
	if err == nil {
		err = t.run.play([]step{s})
	}
	if mistake := (*document.Error)(nil); errors.As(err, &mistake) {
		message, _, _ := strings.Cut(mistake.Msg, "\n")
		return errors.New(message)
	}
	t.lines, t.frames = append(t.Steps(), written.value), 0
	return nil
}

// Steps returns the steps so far, with the waits between and after them.
func (t *Try) Steps() []string {
	switch {
	case t.frames == 0:
		return t.lines
	case t.frames == 1:
		return append(t.lines, "wait")
	}
	return append(t.lines, fmt.Sprintf("wait %d frames", t.frames))
}

// Text returns a scenario file with the steps so far, which expects what the agent is doing now. The tree's file
// is named as from the scenario's, and its ID may be empty.
func (t *Try) Text(treeFile, treeID, title string) (string, error) {
	title = strings.Join(strings.Fields(title), " ")
	switch {
	case title == "":
		return "", errors.New("the scenario needs a title")
	case t.run.needsFrame:
		return "", errors.New("the tree has yet to see the last step; run a frame first")
	}
	expectations := t.expectations()
	if expectations == nil {
		return "", errors.New("no node has run, so there is nothing to expect")
	}
	head := strings.TrimSpace("tree " + quoteValue(treeFile) + " " + quoteValue(treeID))
	file := fmt.Sprintf("%s\n\nscenario %s\n  %s\n", head, quoteTitle(title), strings.Join(slices.Concat(t.Steps(), expectations), "\n  "))
	return file, t.check(file)
}

// expectations says which leaves are running or, if none is, how the last one has ended.
func (t *Try) expectations() (lines []string) {
	for _, n := range t.run.runningLeaves() {
		lines = append(lines, "expect "+t.loaded.nameOf(n)+" is running")
	}
	ends := t.run.journal.latest(func(step tree.TraceStep) bool {
		return step.Kind == tree.NodeEnded && step.Node.Source().Element != "" && isDecision(step) && step.Status != tree.Skipped
	})
	if lines == nil && ends != nil {
		last := ends[len(ends)-1]
		lines = append(lines, "expect "+t.loaded.nameOf(last.Node)+" has "+strings.Replace(pastTenses[last.Status], "was", "been", 1))
	}
	return lines
}

// check sees that a file reads as one scenario, of a length that can be run.
func (t *Try) check(file string) error {
	scenarios, err := parseFile("the scenario", file)
	if err != nil {
		return err
	}
	limit := run{World: World{Frame: Frame}}
	for _, s := range scenarios[0].steps {
		if wait, ok := s.(waitStep); ok && err == nil {
			err = limit.allowFrames(wait.place, wait.frames)
		}
	}
	return err
}

func quoteValue(value string) string {
	switch {
	case value == "" || plainName.MatchString(value) && value[0] != '#':
		return value
	case strings.Contains(value, `"`):
		return "'" + value + "'"
	}
	return `"` + value + `"`
}

// quoteTitle quotes only a title that would not be read as it is.
func quoteTitle(title string) string {
	if written := (text{value: title}); written.withoutComment().unquoted() == title {
		return title
	}
	return quoteValue(title)
}
