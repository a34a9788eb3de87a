package persist

import (
	"fmt"
	"strings"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/codec"
)

// A Loss is a tree.Loss whose value has no converter yet.
type Loss struct {
	Entity                 donburi.Entity
	Kind                   LossKind
	Name, Path, ID, Reason string
	Value                  codec.Old

	wasMisread bool // so no restore is refused for it: see patchedVariable
}

// A LossKind is a tree.LossKind.
type LossKind uint8

// The kinds of loss, as package tree describes them.
const (
	LostRun LossKind = iota
	LostMemory
	LostVariable
	LostEvent
	LostGraft
	LostField
	LostPlaces
)

func (k LossKind) String() string {
	if k > LostPlaces {
		return fmt.Sprintf("LossKind(%d)", uint8(k))
	}
	return [...]string{"run", "memory", "variable", "event", "graft", "field", "places"}[k]
}

func (l *Loss) String() string {
	switch {
	case l.Path != "":
		return fmt.Sprintf("%v of %s: %s", l.Kind, l.Path, l.Reason)
	case l.Kind >= LostField:
		return fmt.Sprintf("%v of %q: %s", l.Kind, l.Name, l.Reason)
	}
	return fmt.Sprintf("%v %q: %s", l.Kind, l.Name, l.Reason)
}

const isGone = "it is gone"

// lossAt returns a loss at an old node.
func (p *patch) lossAt(id int, kind LossKind, reason string) Loss {
	return Loss{Kind: kind, Name: p.old.Node(id).Title(), Path: p.old.Path(id), ID: p.old.Node(id).ID, Reason: reason}
}

// refusal returns the error of a restore that would lose something without tree.Migrate. It names each thing once,
// however many agents lose it.
func refusal(losses []Loss) error {
	const mostShown = 5
	type thing struct {
		kind       LossKind
		name, path string
	}
	var shown []string
	seen := map[thing]bool{}
	for i := range losses {
		l := &losses[i]
		if key := (thing{l.Kind, l.Name, l.Path}); !seen[key] && !l.wasMisread {
			if seen[key] = true; len(shown) < mostShown {
				shown = append(shown, l.String())
			}
		}
	}
	if len(seen) > mostShown {
		shown = append(shown, fmt.Sprintf("and %d more", len(seen)-mostShown))
	}
	return fmt.Errorf("%w, and this would be lost: %s. To accept that, restore with tree.Migrate()", ErrTreeChanged, strings.Join(shown, "; "))
}

// areGone is the reason for the loss of some fields.
func areGone(fields []string) string {
	if len(fields) == 1 {
		return fields[0] + " is gone"
	}
	return strings.Join(fields[:len(fields)-1], ", ") + " and " + fields[len(fields)-1] + " are gone"
}
