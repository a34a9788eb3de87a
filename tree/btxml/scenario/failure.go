package scenario

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// decisionsShown is how many of the agent's last decisions a failure lists.
const decisionsShown = 12

// failure returns the error of a step that has failed. The lines after its first say what the agent was doing, and why.
func (r *run) failure(at text, format string, args ...any) error {
	lines := []string{fmt.Sprintf(format, args...)}
	var running []string
	for _, n := range r.runningLeaves() {
		running = append(running, fmt.Sprintf("%s at %v", titleOf(n), lineOf(n.Source())))
	}
	if running == nil {
		running = []string{"nothing"}
	}
	lines = append(lines, "running: "+strings.Join(running, ", "))
	if steps := r.journal.latest(isDecision); len(steps) > 0 {
		lines = append(lines, "the last decisions, each at its latest:")
		for _, step := range steps[max(len(steps)-decisionsShown, 0):] {
			lines = append(lines, fmt.Sprintf("  %7.3fs  %s", time.Duration(step.Time).Seconds(), r.describe(step)))
		}
	}
	return &document.Error{Pos: at.pos, Msg: strings.Join(lines, "\n")}
}

// isDecision leaves out starts, and the ends of parents that only pass a result on.
func isDecision(step tree.TraceStep) bool {
	switch n := step.Node; step.Kind {
	case tree.NodeStarted:
		return false
	case tree.NodeEnded:
		if isWritten := n.Source().File != ""; !isWritten || n.Size() == 1 {
			return isWritten
		}
		child := n.Tree().Node(n.Index() + 1)
		isWrittenAsLeaf, isDecorator := child.Source().File == "" && !isGuard(child), child.Size() == n.Size()-1
		return isWrittenAsLeaf || isDecorator && step.Status == tree.Failure && !n.IsTest()
	}
	return true
}

var pastTenses = map[tree.Status]string{tree.Success: "succeeded", tree.Failure: "failed", tree.Aborted: "was aborted", tree.Skipped: "was skipped"}

func (r *run) describe(step tree.TraceStep) string {
	if step.Kind == tree.EventArrived {
		return fmt.Sprintf("the event %s arrived", step.Name)
	}
	n := writtenNode(step.Node)
	var what string
	switch step.Kind {
	case tree.NodeEnded:
		if what = " " + pastTenses[step.Status]; !step.By.IsZero() {
			what += " by " + titleOf(writtenNode(step.By))
		}
	case tree.TestAnswered:
		what = fmt.Sprintf("%s is %v", questionOf(step.Node, step.Name), step.Value)
	default:
		line, _, _ := strings.Cut(fmt.Sprint(step.Value), "\n")
		what = ": " + line
	}
	if len(step.Reads) > 0 {
		what += ", with " + r.formatValues(step.Reads)
	}
	return fmt.Sprintf("%s%s  at %v", titleOf(n), what, lineOf(n.Source()))
}

// formatValues writes entities by their names in the scenario.
func (r *run) formatValues(values []tree.NamedValue) string {
	var words []string
	for _, v := range values {
		written := r.stage.Format(v)
		if entity, isEntity := v.Value.(donburi.Entity); isEntity {
			for name, other := range r.entities {
				if other == entity {
					written = name
				}
			}
		}
		words = append(words, v.Name+" = "+written)
	}
	return strings.Join(words, ", ")
}

// guardName is the name of the node that holds the conditions of its child, such as a SkipIf.
const guardName = "Guarded"

func isGuard(n tree.NodeRef) bool {
	return !n.IsZero() && n.Name() == guardName && n.Source().File == ""
}

// writtenNode returns n if somebody wrote it. For a guard it returns the guarded node, and for any other node that
// the library made, the nearest written node above.
func writtenNode(n tree.NodeRef) tree.NodeRef {
	for isGuard(n) {
		n = n.Tree().Node(n.Index() + 1)
	}
	for n.Source().File == "" && !n.Parent().IsZero() {
		n = n.Parent()
	}
	return n
}

// questionOf returns what to put after a node's title, to tell one of its tests from the others.
func questionOf(n tree.NodeRef, name string) string {
	switch {
	case name == "":
		return ""
	case !isGuard(n):
		return ": the test for " + name
	case writtenNode(n).Source().Element != "":
		return ": _" + strings.ToLower(name[:1]) + name[1:]
	}
	return ": " + name
}

// titleOf returns a node's kind, and any name that its author has given it.
func titleOf(n tree.NodeRef) string {
	names := namesOf(n)
	if names == nil {
		names = slices.DeleteFunc([]string{n.Label(), n.Name()}, func(name string) bool { return name == "" })
	}
	if len(names) > 1 {
		return fmt.Sprintf("%s %q", names[len(names)-1], names[0])
	}
	return cmp.Or(strings.Join(names, ""), "a node without a name")
}

func lineOf(s tree.Source) string { return fmt.Sprintf("%s:%d", s.File, s.Line) }
