package tree

import (
	"fmt"
	"math"
	"sync"

	"github.com/kaiware-bt/kaiware/alloc"
)

// sharedSignatures holds the signature of every group and world variable that the
// program has made, so that one can be restored while no agent's tree has it.
var sharedSignatures sync.Map

// sharedVariables reads the shared variables of a whole system.
func (l *loader) sharedVariables() map[identity]*sharedVariable {
	all := map[identity]*sharedVariable{}
	for n := l.Count(); n > 0 && l.Err == nil; n-- {
		name, sharing := l.Text(), perGroup
		if l.Bool() {
			sharing = perWorld
		}
		v, err := l.sharedVariable(name, sharing, l.Text())
		switch {
		case err == nil && l.Check(all[v.id] == nil, "a shared variable comes twice"):
			all[v.id] = l.sharedValues(v)
		case l.keepVariables:
			l.Bytes()
		default:
			l.Fail(err)
		}
	}
	return all
}

func (l *loader) sharedValues(v *variable) *sharedVariable {
	shared, rest := &sharedVariable{v, l.newInstance(nil).id, map[uint32]bool{}}, l.Begin()
	for len(l.Buf) > 0 {
		group := l.Uint()
		if !l.Check(group <= math.MaxUint32 && !shared.groups[uint32(group)], "a group is out of range or comes twice") {
			break
		}
		shared.groups[uint32(group)] = true
		if l.value(codecs.For(v.typ), l.stage(v.class, shared.key(uint32(group)))) {
			l.Err = fmt.Errorf("shared variable %q: %w", v.name, l.Err)
		}
	}
	l.End(rest)
	return shared
}

// sharedVariable returns the variable that a save means: one of that name in the
// agents' trees or, if they have none, anywhere in the program.
func (l *loader) sharedVariable(name string, sharing sharing, written string) (*variable, error) {
	var namesakes []signature
	consider := func(s signature) {
		if s.name == name && s.sharing == sharing {
			namesakes = append(namesakes, s)
		}
	}
	for i := range l.agents {
		if t := l.agents[i].tree; t != nil && (i == 0 || t != l.agents[i-1].tree) {
			for _, s := range t.slots {
				consider(s.signature)
			}
		}
	}
	if len(namesakes) == 0 {
		sharedSignatures.Range(func(s, _ any) bool { consider(s.(signature)); return true })
	}
	for _, s := range namesakes {
		if codecs.For(s.typ).Signature == written {
			if class, err := alloc.ClassOf(s.typ); err == nil {
				return &variable{signature: s, id: s.identity(), class: class}, nil
			}
		}
	}
	if len(namesakes) == 0 {
		return nil, fmt.Errorf("%w: shared variable %q is gone", ErrTreeChanged, name)
	}
	return nil, fmt.Errorf("%w: shared variable %q has the type %s, and had %s",
		ErrTreeChanged, name, codecs.For(namesakes[0].typ).Signature, written)
}
