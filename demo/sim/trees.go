package sim

import (
	"embed"
	"errors"
	"io/fs"

	"github.com/kaiware-bt/kaiware/plugin/reload"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

//go:embed trees
var embedded embed.FS

var (
	treeFiles = [...]string{Sheep: "sheep.xml", Wolf: "wolf.xml"}
	// Few alarms ever wait for one sheep, and a short queue keeps the heap small.
	shortQueue = btxml.With(tree.QueueLimit(4))
)

// registry returns all that the tree file of a species may name.
func registry(species Species) *btxml.Registry {
	r := btxml.NewRegistry()
	activities := map[string]Activity{}
	for a, name := range activityNames {
		activities[name] = Activity(a)
	}
	btxml.Enum(r, "Activity", activities)
	btxml.Var(r, hunger)
	btxml.Action(r, "Pose", pose)
	btxml.Action(r, "Wander", wander)
	r.Describe("Pose", "Changes how the animal is drawn, and succeeds.")
	r.Describe("Wander", "Walks to a random place, and succeeds there.")

	switch species {
	case Sheep:
		btxml.Var(r, home)
		btxml.Var(r, fatigue)
		btxml.Event(r, alarm)
		btxml.Sensor(r, "can_breed", canBreed)
		btxml.Action(r, "Bleat", bleat)
		btxml.Action(r, "Flee", flee)
		r.Action("GiveBirth", giveBirth)
		r.Describe("Bleat", "Passes the latest alarm on to the sheep nearby.")
		r.Describe("Flee", "Runs from the latest danger, until it is interrupted.")
		r.Describe("GiveBirth", "Adds a lamb. It fails for a lamb, or if the meadow is full.")
	case Wolf:
		btxml.Decorator(r, "Sniff", sniff)
		btxml.Action(r, "Chase", chase)
		btxml.Action(r, "Snarl", snarl)
		btxml.Action(r, "Eat", eat)
		r.Describe("Sniff", "While its child runs, looks for the nearest sheep now and then.")
		r.Describe("Chase", "Goes after a sheep, and succeeds on reaching it. It fails if the sheep is gone.")
		r.Describe("Snarl", "Alarms the sheep nearby, and succeeds.")
		r.Describe("Eat", "Removes a sheep from the meadow, and succeeds.")
	}
	return r
}

func (m *Meadow) loadTrees() (err error) {
	for species, file := range treeFiles {
		if m.trees[species], err = btxml.Load(embedded, "trees/"+file, registry(Species(species)), shortQueue); err != nil {
			return err
		}
	}
	return nil
}

// Watch runs the trees of a folder instead of the embedded ones, until Close.
// Whenever they are saved, the animals go on in the new trees wherever they can.
func (m *Meadow) Watch(folder fs.FS) error {
	for species, file := range treeFiles {
		w, err := reload.Watch(m.BT, folder, file, registry(Species(species)), shortQueue)
		if err != nil {
			return err
		}
		m.watchers = append(m.watchers, w)
		if err := m.BT.Migrate(m.trees[species], w.Tree()); err != nil {
			return err
		}
	}
	return nil
}

// FileError returns why the latest save of a watched tree has not taken effect, or nil.
func (m *Meadow) FileError() (err error) {
	for _, w := range m.watchers {
		err = errors.Join(err, w.Err())
	}
	return err
}

// complain keeps an error for Step, unless FileError has it.
func (m *Meadow) complain(err error) {
	if m.err == nil && !errors.Is(m.FileError(), err) {
		m.err = err
	}
}
