package systems_test

import (
	"errors"
	"strings"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// This is the part of a chaos that uses variables, events, grafts and pacing.

type parcel struct {
	to     donburi.Entity
	serial int
}

var (
	post  = tree.NewEvent[parcel]("post")
	inbox = tree.NewVar("inbox", parcel{}) // hosts and guests alike store each parcel here
	owner = tree.NewVar("owner", "")
)

// A guest is a tree for one slot.
type guest struct {
	slot string
	tree *tree.Tree
}

func (w *chaos) compile(root tree.Node) *tree.Tree {
	t := tree.MustCompile(root, owner, morale, alarm, post.Into(inbox), tree.QueueLimit(3))
	w.bytes += systems.HeapFor(t, 200) // far more than there are agents, as a guest may run in several places
	return t
}

// slot is a Graft, or two with one name, that fills itself with the first of its guests.
func (w *chaos) slot(path string, roots ...tree.Node) tree.Node {
	first := len(w.guests)
	for _, root := range roots {
		w.guests = append(w.guests, guest{path, w.compile(root)})
	}
	fill := act(func(c *tree.Context) { w.graft(c.Self(), w.guests[first]) })
	places := tree.Graft(path)
	if w.dice.IntN(3) == 0 {
		places = together(w.inPlace("a", places), w.inPlace("b", places))
	}
	return tree.Sequence(tree.Fallback(tree.Condition("Filled", tree.Grafted(path)), fill), places)
}

// inPlace adds a letter to the place of the runs below it.
func (w *chaos) inPlace(letter string, child tree.Node) tree.Node {
	return tree.Decorator("Place", tree.Hooks[struct{}]{Update: func(c *tree.Context, _ *struct{}) tree.Status {
		defer w.lock()()
		defer func(outer string) { w.place = outer }(w.place)
		w.place += letter
		return c.TickChild(0)
	}}, child)
}

func (w *chaos) graft(agent tree.Agent, g guest) {
	defer w.lock()()
	if err := agent.Graft(g.slot, g.tree); err != nil && !strings.Contains(err.Error(), "no Graft slot") {
		w.allow(err)
	}
}

// allow checks the error of a call on any entity.
func (w *chaos) allow(err error) {
	w.require(err == nil || errors.Is(err, tree.ErrNoAgent) || w.bytes == alloc.MinBytes && errors.Is(err, alloc.ErrHeapFull), "%v", err)
}

func (w *chaos) useVariables(c *tree.Context) {
	self, got := c.Self().Entity().String(), owner.Get(c)
	w.require(got == "" || got == self, "%s has the variable of %s", self, got)
	owner.Set(c, self)
	if p, state := inbox.Get(c), w.states[c.Self().Entity()]; p.serial != 0 {
		w.require(p.serial > state.stored, "%s finds a payload in its variable again", self)
		state.stored = p.serial
		inbox.Set(c, parcel{})
	}
	morale.Set(c, morale.Get(c)+1)
	morale.Update(c, func(old int) int { return old + 1 })
	alarm.Set(c, true)
}

func (w *chaos) checkParcels(c *tree.Context) {
	self := c.Self().Entity()
	for p := range post.Received(c) {
		w.require(p.to == self, "%v gets the event of %v", self, p.to)
		w.require(p.serial > w.states[self].parcel, "%v gets an event twice or out of order", self)
		w.states[self].parcel = p.serial
	}
}

func (w *chaos) onFinish(entry *donburi.Entry, _ tree.Status) {
	for self := entry.Entity(); w.dice.IntN(w.calm) == 0; {
		w.change(self)
		w.steer(w, self)
	}
}

// handles are the system, or the Context of a hook.
type handles interface {
	AgentOf(donburi.Entity) tree.Agent
	Group(uint32) tree.Crowd
	Everyone() tree.Crowd
}

// steer uses the handles on an entity, which may be dead.
func (w *chaos) steer(from handles, target donburi.Entity) {
	agent := from.AgentOf(target)
	group, action := agent.Group, w.dice.IntN(10)
	if w.config.Workers > 0 && w.hooks > 0 {
		// A worker's hook reads no other agent, and its parcels do not arrive in the order of their serials.
		group = func() tree.Crowd { return from.Group(pick[uint32](w, 0, 1, 2)) }
		if action == 0 || action == 3 {
			action = 1
		}
	}
	switch action {
	case 0:
		// Joining may run hooks that send too, so it comes before the serial is drawn.
		w.allow(owner.Write(agent, target.String()))
		w.posted++
		post.Send(agent, parcel{target, w.posted})
	case 1:
		ping.Send(agent, 0)
	case 2:
		ping.Send(pick(w, from.Everyone(), group()), 0)
	case 3:
		got, err := owner.Read(agent)
		w.allow(err)
		w.require(got == "" || got == target.String(), "%v reads as %s", target, got)
	case 4:
		pick(w, from.Everyone(), group()).Forget()
	case 5:
		w.states[target].slowed = true
		pick(w, agent.Pause, agent.Resume)()
	case 6:
		w.states[target].slowed = true
		w.allow(agent.SetInterval(pick(w, 1, 2, 3)))
	case 7:
		agent.Resume()
	default:
		if len(w.guests) > 0 {
			g := pick(w, w.guests...)
			w.graft(agent, pick(w, g, g, guest{slot: g.slot}))
		}
	}
}
