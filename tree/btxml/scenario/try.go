package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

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
	frames int   // since the last line
	fault  error // the agent's first, at which a scenario would fail
}

// maxTrySteps keeps the scenario of a try within the size of a file.
const maxTrySteps = 1000

// An Input is something that a step can set or send.
type Input = rehearsal.Input

// A Leaf is one of the game's nodes, which a step can tell what to do.
type Leaf struct {
	Node        tree.NodeRef
	Name        string // as a step writes it; no other node has it
	Kind        string // likewise, for all the nodes of its kind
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
			leaves = append(leaves, Leaf{n, t.loaded.nameOf(n), quoteName(p.Name), p.Kind == document.Condition, p.Outputs})
		}
	}
	return leaves
}

// Begin starts afresh, with an agent that has not been ticked. Its owner runs frames that last [Frame], with a
// seed of zero, and calls [Try.AfterFrame] after each.
func (t *Try) Begin(world donburi.World, agent tree.Agent) (err error) {
	t.lines, t.frames, t.fault = nil, 0, nil
	t.run, err = newRun(t.loaded, World{World: world, Agent: agent, Frame: Frame})
	return err
}

// AfterFrame notes that a frame has run.
func (t *Try) AfterFrame() {
	t.frames++
	t.run.needsFrame = false
	t.fault = cmp.Or(t.fault, t.run.journal.CatchUp())
}

// EntityNames returns the names that the steps have given to entities, and "self" for the agent.
func (t *Try) EntityNames() map[donburi.Entity]string {
	names := map[donburi.Entity]string{}
	for name, e := range t.run.entities {
		names[e] = name
	}
	return names
}

// Do takes a step between frames, and notes it. A step with a mistake changes nothing. It cannot wait or expect.
func (t *Try) Do(line string) error {
	written := text{value: line}.withoutComment()
	first, _ := written.cutWord()
	switch {
	case !isOneLine(line):
		return fmt.Errorf("a step is one line of text, of at most %d KiB", maxLineBytes>>11)
	case slices.Contains([]string{"wait", "expect", "scenario", "tree"}, strings.TrimSuffix(first.value, ":")):
		return fmt.Errorf("only a scenario file can have a line that begins with %q", first.value)
	case len(t.lines) >= maxTrySteps:
		return fmt.Errorf("a try has at most %d steps; restart it", maxTrySteps)
	case !t.run.World.World.Valid(t.run.Agent.Entity()):
		return errors.New("the agent has been removed; restart the try")
	}
	entities, needsFrame := maps.Clone(t.run.entities), t.run.needsFrame
	if err := t.take(written); err != nil {
		t.run.entities, t.run.needsFrame = entities, needsFrame
		return withoutPlace(err)
	}
	t.lines, t.frames = append(t.Steps(), written.value), 0
	return nil
}

// isOneLine reports whether a text comes back unchanged from a line of a file, with room to spare.
func isOneLine(line string) bool {
	return len(line) <= maxLineBytes/2 && utf8.ValidString(line) && !strings.ContainsFunc(line, func(r rune) bool { return r != '\t' && unicode.IsControl(r) })
}

func (t *Try) take(line text) error {
	s, err := parseStep(line)
	if err != nil {
		return err
	}
	do, err := s.prepare(t.run)
	if err != nil {
		return err
	}
	err = do()
	if _, isOrder := s.(leafStep); err != nil && !isOrder { // an order fails before it has any effect
		t.fault = cmp.Or(t.fault, withoutPlace(err))
	}
	return err
}

// withoutPlace returns the first line of a step's error, without its place in a file.
func withoutPlace(err error) error {
	var mistakes document.Errors
	mistakes.Merge(err)
	message, _, _ := strings.Cut(mistakes[0].Msg, "\n")
	return errors.New(message)
}

// Steps returns the steps so far, with the waits between and after them.
func (t *Try) Steps() []string {
	steps := slices.Clone(t.lines)
	switch {
	case t.frames == 1:
		steps = append(steps, "wait")
	case t.frames > 1:
		steps = append(steps, fmt.Sprintf("wait %d frames", t.frames))
	}
	return steps
}

// Text returns a scenario file with the steps so far, which expects what the agent is doing now. The tree's file
// is named as from the scenario's, and its ID may be empty.
func (t *Try) Text(treeFile, treeID, title string) (string, error) {
	title = strings.Join(strings.Fields(title), " ")
	switch {
	case title == "":
		return "", errors.New("the scenario needs a title")
	case !isOneLine(title):
		return "", fmt.Errorf("a title is one line of text, of at most %d KiB", maxLineBytes>>11)
	case t.fault != nil:
		return "", fmt.Errorf("the scenario would fail, since the agent has had an error: %s", firstLine(t.fault))
	case t.run.needsFrame:
		return "", errors.New("the tree has yet to see the last step; run a frame first")
	}
	expectations := t.expectations()
	if expectations == nil {
		return "", errors.New("no node has run, so there is nothing to expect")
	}
	head := strings.TrimSpace("tree " + quoteValue(treeFile) + " " + quoteValue(treeID))
	file := fmt.Sprintf("%s\n\nscenario %s\n  %s\n", head, quoteTitle(title), strings.Join(slices.Concat(t.Steps(), expectations), "\n  "))
	return file, checkText(file, title)
}

// expectations says which leaves are running or, if none is, how the last one has ended.
func (t *Try) expectations() (lines []string) {
	for _, n := range t.run.runningLeaves() {
		lines = append(lines, "expect "+t.loaded.nameOf(n)+" is running")
	}
	if lines != nil {
		return lines
	}
	ends := t.run.journal.latest(func(step tree.TraceStep) bool {
		return step.Kind == tree.NodeEnded && step.Node.Source().Element != "" && step.Status != tree.Skipped
	})
	if ofLeaves := slices.DeleteFunc(slices.Clone(ends), func(step tree.TraceStep) bool { return !isDecision(step) }); len(ofLeaves) > 0 {
		ends = ofLeaves
	}
	if len(ends) == 0 {
		return nil
	}
	last := ends[len(ends)-1]
	return []string{"expect " + t.loaded.nameOf(last.Node) + " has " + strings.Replace(pastTenses[last.Status], "was", "been", 1)}
}

// checkText sees that a file reads as a scenario with a title, of a length that can be run.
func checkText(file, title string) error {
	scenarios, err := parseFile("the scenario", file)
	if err != nil {
		return err
	}
	if scenarios[0].Title != title {
		return errors.New("the title cannot be written with these quotes in it; leave them out")
	}
	limit := run{World: World{Frame: Frame}}
	for _, s := range scenarios[0].steps {
		if wait, ok := s.(waitStep); ok {
			if err := limit.allowFrames(wait.place, wait.frames); err != nil {
				return withoutPlace(err)
			}
		}
	}
	return nil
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
