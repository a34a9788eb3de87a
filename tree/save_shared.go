package tree

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/kaiware-bt/kaiware/alloc"
)

// sharedSignatures holds the signature of every group and world variable that the
// program has made, so that one can be restored while no agent's tree has it.
var sharedSignatures sync.Map

// sharedVariables reads the shared variables of a whole system.
func (rd *saveReader) sharedVariables() (all identityMap[sharedVariable]) {
	for n := rd.Count(); n > 0 && rd.Err == nil; n-- {
		name, sharing := rd.Text(), perGroup
		if rd.Bool() {
			sharing = perWorld
		}
		v, err := rd.sharedVariable(name, sharing, rd.Text())
		switch {
		case err == nil && rd.Check(all.get(v.id) == nil, "a shared variable comes twice"):
			all.add(v.id, rd.sharedValues(v))
		case rd.keepVariables && errors.Is(err, ErrTreeChanged):
			rd.Bytes()
		default:
			rd.Fail(err)
		}
	}
	return all
}

func (rd *saveReader) sharedValues(v *variable) *sharedVariable {
	shared, rest := &sharedVariable{v, rd.newInstance(nil).id, map[uint32]bool{}}, rd.Begin()
	for len(rd.Buf) > 0 {
		group := rd.Uint()
		if !rd.Check(group <= math.MaxUint32 && !shared.groups[uint32(group)], "a group is out of range or comes twice") {
			break
		}
		shared.groups[uint32(group)] = true
		if rd.value(codecs.For(v.typ), rd.stage(v.class, shared.key(uint32(group)))) {
			rd.Err = fmt.Errorf("shared variable %q: %w", v.name, rd.Err)
		}
	}
	rd.End(rest)
	return shared
}

// sharedVariable returns the variable that a save means.
func (rd *saveReader) sharedVariable(name string, sharing sharing, written string) (*variable, error) {
	namesakes := rd.namesakes(name, sharing)
	if len(namesakes) == 0 {
		return nil, fmt.Errorf("%w: shared variable %q is gone", ErrTreeChanged, name)
	}
	now := codecs.For(namesakes[0].typ).Signature
	alike := slices.DeleteFunc(namesakes, func(s signature) bool { return codecs.For(s.typ).Signature != written })
	switch {
	case len(alike) == 0:
		return nil, fmt.Errorf("%w: shared variable %q has the type %s, and had %s", ErrTreeChanged, name, now, written)
	case len(alike) > 1:
		return nil, fmt.Errorf("two shared variables named %q look alike, a %v and a %v; rename one", name, alike[0].typ, alike[1].typ)
	}
	class, err := alloc.ClassOf(alike[0].typ)
	return &variable{signature: alike[0], id: alike[0].identity(), class: class}, err
}

// namesakes returns the shared variables of a name in the agents' trees and
// grafts or, if they have none, anywhere in the program.
func (rd *saveReader) namesakes(name string, sharing sharing) (found []signature) {
	consider := func(s signature) {
		if s.name == name && s.sharing == sharing && !slices.Contains(found, s) {
			found = append(found, s)
		}
	}
	var previous *Tree
	search := func(t *Tree) {
		if t != nil && t != previous {
			for _, s := range t.slots {
				consider(s.signature)
			}
		}
		previous = t
	}
	for i := range rd.agents {
		search(rd.agents[i].tree)
	}
	for _, t := range slices.Concat(rd.grafts, rd.runner.trees.savedGrafts) {
		search(rd.runner.Current(t))
	}
	if len(found) == 0 {
		sharedSignatures.Range(func(s, _ any) bool { consider(s.(signature)); return true })
	}
	return found
}
