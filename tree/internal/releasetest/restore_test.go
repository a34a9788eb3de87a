package releasetest

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/tree"
)

// framesAfterRestore is the most that a restored game plays.
const framesAfterRestore = 20

// A checkpoint is a save made in mid-run, with what a game would keep beside it.
type checkpoint struct {
	scenario *scenario
	frame    int
	entities []donburi.Entity
	roles    []*components.BTAgentData // nil for those that are not in the save
	single   int                       // the one agent in the save, or -1 for SaveAll
	save     []byte
}

// newCheckpoint plays a scenario up to a moment that its seed decides, and saves.
// That is just before a step, when events and new grafts are waiting.
func newCheckpoint(s *scenario) (*checkpoint, error) {
	g, r := startGame(s, nil), newRandom(s.seed, saveStream)
	defer g.system.Close()
	g.playUntil(r.between(1, 25))
	g.interfere()

	c := &checkpoint{scenario: s, frame: g.frame, entities: slices.Clone(g.entities), single: -1}
	var err error
	if i := r.below(s.agents); r.oneIn(3) && g.roleOf(g.entities[i]) != nil {
		c.single = i
		c.save, err = g.system.AgentOf(g.entities[i]).AppendSave(nil)
	} else {
		var file bytes.Buffer
		err = g.system.SaveAll(&file)
		c.save = file.Bytes()
	}
	if err != nil {
		return nil, fmt.Errorf("saving: %w", err)
	}
	c.roles = make([]*components.BTAgentData, s.agents)
	for i, e := range g.entities {
		if role := g.roleOf(e); role != nil && (c.single < 0 || c.single == i) {
			kept := *role
			c.roles[i] = &kept
		}
	}
	return c, nil
}

// resume restores a save of the checkpoint's moment into a new world, whose
// entities and clock differ, and plays on.
func (c *checkpoint) resume(save []byte, t *trace) error {
	g := newGame(c.scenario, t)
	defer g.system.Close()
	g.world.Create(tagComponent)
	g.system.Step(time.Duration(g.seed%3) * 700 * time.Millisecond)
	successors := map[donburi.Entity]donburi.Entity{}
	for i, role := range c.roles {
		if role != nil {
			successors[c.entities[i]] = g.create(i, *role).Entity()
		}
	}

	options := []tree.RestoreOption{
		tree.WithGrafts(g.guests...),
		tree.MapEntities(func(old donburi.Entity) donburi.Entity { return successors[old] }),
	}
	var err error
	if c.single < 0 {
		err = g.system.RestoreAll(bytes.NewReader(save), options...)
	} else {
		err = g.system.AgentOf(g.entities[c.single]).Restore(save, options...)
	}
	if err != nil {
		return err
	}

	g.frame = c.frame
	g.observe(0)
	g.step()
	g.playUntil(min(c.frame+framesAfterRestore, g.frames))
	return nil
}
