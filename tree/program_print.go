package tree

import (
	"fmt"
	"strings"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// Instructions lists what the tree has been compiled to, to show what a tick costs. Each line is an
// instruction, with the lines to which it leads. Under a node that can be running are the tests that each tick
// then repeats. The text may change in any release.
func (t *Tree) Instructions() string {
	if t.Len() == 0 {
		return ""
	}
	l := listing{tree: t, lines: map[*instruction]int{}}
	l.lineOf(t.usual[layout.RootID].entry)
	var out strings.Builder
	for line := 0; line < len(l.order); line++ { //nolint:intrange // each line may add more
		fmt.Fprintf(&out, "%d %s\n", line, l.describe(l.order[line]))
	}
	return out.String()
}

// A listing numbers instructions in the order in which they are first mentioned.
type listing struct {
	tree  *Tree
	lines map[*instruction]int
	order []*instruction
}

func (l *listing) lineOf(in *instruction) int {
	if _, isKnown := l.lines[in]; !isKnown {
		l.lines[in], l.order = len(l.order), append(l.order, in)
	}
	return l.lines[in]
}

func (l *listing) name(id layout.NodeID) string {
	return fmt.Sprintf("%s#%d", l.tree.shape.Nodes[id].Title(), id-layout.RootID)
}

func (l *listing) describe(in *instruction) string {
	switch in.op {
	case opTest:
		return fmt.Sprintf("test %s: true %d, false %d", l.name(in.node), l.lineOf(in.next), l.lineOf(in.other))
	case opDo, opAction, opStart:
		verb := map[opcode]string{opDo: "do", opAction: "action", opStart: "start"}[in.op]
		return fmt.Sprintf("%s %s: %s", verb, l.name(in.node), l.waysOut(in.site))
	case opChildEnded:
		return fmt.Sprintf("tell %s of %v: %s", l.name(in.node), in.status, l.waysOut(in.site))
	case opEnd:
		return fmt.Sprintf("end %s with %v: %d", l.name(in.node), in.status, l.lineOf(in.site.exits.after(in.status)))
	case opAbort:
		return fmt.Sprintf("abort #%d to #%d: %d", in.from-layout.RootID, in.to-layout.RootID-1, l.lineOf(in.next))
	case opResume:
		return fmt.Sprintf("resume %s, or %d", l.name(in.node), l.lineOf(in.next))
	case opCall:
		return "call " + l.name(in.node)
	}
	return fmt.Sprint("finish with ", in.status)
}

// waysOut lists a node's children, its exits and its plan.
func (l *listing) waysOut(s *site) string {
	var ways []string
	n := &l.tree.shape.Nodes[s.id]
	for _, child := range n.Children {
		ways = append(ways, fmt.Sprint("child ", l.lineOf(l.tree.usual[child].entry)))
	}
	for result := Success; result <= Skipped; result++ {
		ways = append(ways, fmt.Sprint(result, " ", l.lineOf(s.exits.after(result))))
	}
	text := strings.Join(ways, ", ")
	if n.Kind != layout.ControlKind || n.Data.RunsWithoutChild {
		text += l.retests(s.duePlan)
	}
	return text
}

func (l *listing) retests(p *plan) (text string) {
	if p.outer != nil {
		text = l.retests(p.outer)
	}
	for _, t := range p.retests {
		when := "each tick"
		if t.onlyWhenDue {
			when = "when due"
		}
		name := l.name(t.node)
		if q := l.tree.questionOf(&t); q.child != ownTest {
			name = l.name(l.tree.shape.Nodes[t.node].Children[q.child])
		}
		text += fmt.Sprintf("\n    %s %s: %v %d", when, name, !t.want, l.lineOf(t.exit))
	}
	return text
}
