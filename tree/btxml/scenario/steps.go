package scenario

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml/internal/rehearsal"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// A setStep gives a value to a variable, a sensor, a function or a pool's key.
type setStep struct{ name, value text }

func (s setStep) prepare(r *run) (func() error, error) {
	change, err := r.stage.Set(s.name.unquoted(), s.value.unquoted())
	return func() error { return r.change(s.name, change) }, s.name.explain(err)
}

// A sendStep sends the agent an event.
type sendStep struct {
	event, payload text
	fields         []assignment
}

func (s sendStep) prepare(r *run) (func() error, error) {
	var fields []rehearsal.Field
	for _, f := range s.fields {
		fields = append(fields, rehearsal.Field{Name: f.name.value, Value: f.value.unquoted()})
	}
	change, err := r.stage.Send(s.event.unquoted(), s.payload.unquoted(), fields)
	return func() error { return r.change(s.event, change) }, s.event.explain(err)
}

// A removeStep removes an entity from the world.
type removeStep struct{ name text }

func (s removeStep) prepare(r *run) (func() error, error) {
	entity, isNamed := r.entities[s.name.value]
	if !isNamed {
		suggestion := document.Suggest(s.name.value, slices.Sorted(maps.Keys(r.entities)))
		return nil, s.name.errorf("no earlier step names an entity %q%s", s.name.value, cmp.Or(suggestion, "; name one as in: set target = wolf"))
	}
	return func() error {
		if r.needsFrame = true; r.World.World.Valid(entity) {
			r.World.World.Remove(entity)
		}
		return r.catchUp(s.name, nil)
	}, nil
}

// A waitStep runs some frames, or lets a duration pass once the changes before it have had their frame.
type waitStep struct {
	place    text
	frames   int
	duration time.Duration
}

func (s waitStep) prepare(r *run) (func() error, error) {
	frames := s.frames + r.framesIn(s.duration)
	return func() (err error) {
		if s.frames == 0 {
			err = r.settle(s.place)
		}
		for i := 0; i < frames && err == nil; i++ {
			err = r.frame(s.place)
		}
		return err
	}, r.allowFrames(s.place, frames)
}

// A leafStep says what one of the game's nodes does.
type leafStep struct {
	node      text
	result    tree.Status
	after     time.Duration
	outputs   []assignment
	isNow     bool // whether it is only about the current run
	isAssumed bool // whether the game's own code takes precedence
}

func (s leafStep) prepare(r *run) (func() error, error) {
	nodes, err := r.findGameNodes(s.node)
	if err != nil {
		return nil, err
	}
	orders := map[*part]*order{}
	for _, n := range nodes {
		p := r.partOf[n]
		if orders[p], err = s.orderFor(p); err != nil {
			return nil, err
		}
	}
	return func() error {
		r.needsFrame = true
		ending := nodes
		if s.isNow {
			if ending = r.runningAmong(nodes); len(ending) == 0 {
				return r.failure(s.node, "%s is not running, so it cannot end now", s.node.value)
			}
		}
		for _, n := range ending {
			r.partOf[n].obey(orders[r.partOf[n]], s.isNow)
		}
		return nil
	}, nil
}

func (s leafStep) orderFor(p *part) (*order, error) {
	if p.Kind == document.Condition && (s.result == tree.Running || s.after > 0 || s.isNow) {
		return nil, s.node.errorf("%s is a condition, which takes no time; write that it succeeds or fails", p.Name)
	}
	o := &order{result: s.result, after: s.after}
	for _, output := range s.outputs {
		change, err := p.Output(output.name.value, output.value.unquoted())
		if err != nil {
			return nil, output.name.explain(err)
		}
		o.outputs = append(o.outputs, change)
	}
	return o, nil
}
