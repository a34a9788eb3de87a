package workbench

import (
	"crypto/rand"
	"regexp"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml/scenario"
)

// A trial is a try that is running, in a system and on a goroutine of its own. A page reaches that system by its
// random name alone: it is not among the game's, so nothing lists or migrates it.
type trial struct {
	*scenario.Try
	file, treeID string   // by which the tree was loaded
	folders      []string // the further ones
}

// startTrial returns the name of the trial's system.
func (w *Workbench) startTrial(t *trial) (string, error) {
	bt, agent, err := w.worlds.open(t.Tree(), func(error) {}) // the page gets the errors
	if err != nil {
		return "", err
	}
	if err := t.Begin(bt.World(), agent); err != nil {
		w.worlds.close(bt)
		return "", err
	}
	bt.Attach(systems.Extension{AfterFrame: t.AfterFrame})
	s := newSystem(w, bt)
	s.name, s.trial = rand.Text(), t
	s.attach()
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.trials = append(w.trials, s)
	go runTrial(s, agent.Entity())
	return s.name, nil
}

// runTrial waits for a page, and then runs frames until that has left. It begins paused, before the first frame.
func runTrial(s *system, agent donburi.Entity) {
	defer s.workbench.worlds.close(s.bt)
	frames := time.NewTicker(scenario.Frame)
	defer frames.Stop()
	for began := time.Now(); len(s.viewers) == 0; s.addViewers() {
		if now := <-frames.C; now.Sub(began) > patience || s.workbench.isClosed() {
			return
		}
	}
	s.pause.holdFor(s.viewers[0].page)
	s.selected.Store(&agent)
	for ; len(s.viewers) > 0; <-frames.C {
		s.bt.Step(scenario.Frame)
	}
}

// quotedOrEntity finds the entities in a formatted value, and the strings in which they do not count.
var quotedOrEntity = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|#\d+`)

// format is tree.Format with the names that the steps have given to entities.
func (t *trial) format(value any) string {
	names := t.EntityNames()
	if e, isEntity := value.(donburi.Entity); isEntity && names[e] != "" {
		return names[e]
	}
	return quotedOrEntity.ReplaceAllStringFunc(tree.Format(value), func(found string) string {
		var fitting []string // several, if a removed entity's number has been used again
		for e, name := range names {
			if tree.Format(e) == found {
				fitting = append(fitting, name)
			}
		}
		if len(fitting) != 1 {
			return found
		}
		return fitting[0]
	})
}
