package persist

import (
	"math"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/savefile"
)

// Which writes of the new tree a run of the old one may not have made.

func (p *patch) findMissedWrites() {
	t := p.tree
	if p.unchanged || len(t.Accesses) == 0 {
		return
	}
	p.isKept = map[*layout.Slot]bool{}
	hadShared := map[savefile.Shared]bool{}
	for _, v := range p.old.Shared {
		hadShared[v] = true
	}
	for _, s := range t.Slots {
		p.isKept[s] = !s.IsOwn && (hadShared[sharedInOutline(s)] || !p.version.ListsShared())
	}
	goneNames := map[string]bool{} // what wrote such a variable of a SubTree's may now write its caller's
	for i, v := range p.variables {
		item := &p.old.Variables[i]
		if p.isKept[v.to] = v.to != nil && item.Signature == Codecs.For(v.to.Type).Signature; v.to == nil && !item.IsStamp {
			goneNames[path.Base(item.Name)] = true
		}
	}
	earliestAfter := make([]int, len(t.Nodes)+1) // the first old leaf among the matches from a new node on
	earliestAfter[len(t.Nodes)] = math.MaxInt
	for id := len(t.Nodes) - 1; id > 0; id-- {
		if earliestAfter[id] = earliestAfter[id+1]; p.oldOf[id] != 0 && len(t.Nodes[id].Children) == 0 {
			earliestAfter[id] = min(earliestAfter[id], p.oldOf[id])
		}
	}
	p.accessesTo, p.mayBeCutOff = map[*layout.Slot][]layout.Access{}, mayBeCutOff(t)
	p.needsAt, p.stateWrites = map[anchor][]need{}, map[machineWrite]*stateWrite{}
	for _, a := range t.Accesses {
		p.accessesTo[a.Slot] = append(p.accessesTo[a.Slot], a)
		n, was := &t.Nodes[a.Node], p.oldOf[a.Node]
		isMissed := !p.isKept[a.Slot] || was == 0
		switch a.Kind {
		case layout.Reads:
			continue
		case layout.Uses: // a variable that has a default of its own may be a setting
			isMissed = isMissed && !a.Slot.HasChanged(a.Slot.Zero)
		default:
			hasOvertaken := earliestAfter[n.End] < was
			isMissed = isMissed || p.nodes[was].hasMoved || hasOvertaken || p.hasLostACondition(was) || goneNames[a.Slot.Name] || p.isNewTarget(a) ||
				a.Kind == layout.Repeats && n.IsMachine() // whose states may have new names
		}
		if isMissed {
			p.missedWrites = append(p.missedWrites, a)
		}
	}
}

// hasLostACondition reports whether an old node is no longer under a parent that could succeed without it.
func (p *patch) hasLostACondition(id int) bool {
	for up := p.old.Links[id].Parent; up != 0; up = p.old.Links[up].Parent {
		parent := &p.nodes[up]
		if !needsEveryChild(p.old.Node(up).Name, parent.isCustom) && (parent.to == 0 || !p.tree.Holds(parent.to, p.nodes[id].to)) {
			return true
		}
	}
	return false
}

// isNewTarget reports whether the parameters of a writer, or of a SubTree around it, name the variable in a new role.
func (p *patch) isNewTarget(write layout.Access) bool {
	for id := write.Node; id != 0; id = p.tree.Nodes[id].Parent {
		if was := p.oldOf[id]; was != 0 && (id == write.Node || p.tree.Nodes[id].Name == "SubTree") {
			before, now := p.old.Node(was).Params, schemaOf(p.tree).Nodes[id-layout.RootID].Params
			if before == now {
				continue
			}
			had := rolesOf(write.Slot.Name, before)
			if slices.ContainsFunc(rolesOf(write.Slot.Name, now), func(role string) bool { return had == nil || role != "" && !slices.Contains(had, role) }) {
				return true
			}
		}
	}
	return false
}

var (
	endsWithPort         = regexp.MustCompile(`\w+\W{1,2}\{$`)
	beginsWithAssignment = regexp.MustCompile(`^\s*[-+*/:]?=[^=]`)
)

// rolesOf returns an entry for each place where some parameters have a name as a whole word. That is "=" if a script
// assigns to the name, the port if the name is in its braces, and otherwise empty.
func rolesOf(name, params string) (roles []string) {
	isInName := func(r rune, _ int) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	for end := 0; name != "" && strings.Contains(params[end:], name); {
		start := end + strings.Index(params[end:], name)
		end = start + len(name)
		switch before, after := params[:start], params[end:]; {
		case isInName(utf8.DecodeLastRuneInString(before)) || isInName(utf8.DecodeRuneInString(after)):
		case strings.HasSuffix(before, "{"):
			roles = append(roles, endsWithPort.FindString(before))
		case beginsWithAssignment.MatchString(after):
			roles = append(roles, "=")
		default:
			roles = append(roles, "")
		}
	}
	return roles
}

// missedIn returns the missed writes in a range of nodes.
func (p *patch) missedIn(from, to layout.NodeID) []layout.Access {
	return layout.AccessesIn(p.missedWrites, from, to)
}
