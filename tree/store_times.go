package tree

import (
	"cmp"
	"reflect"
	"sync"
	"time"
	"unsafe"
)

// shift returns the moment that is to a clock moved by d what t was before. Zero
// and Never stay as they are, and nothing else becomes zero.
func (t Time) shift(d time.Duration) Time {
	if t == 0 {
		return 0
	}
	return cmp.Or(t.Add(d), timeZero)
}

// timeZero stands in for the moment zero, since the zero Time means "not set".
const timeZero Time = -1

// exact returns the moment that t stands for.
func (t Time) exact() Time {
	if t == timeZero {
		return 0
	}
	return t
}

// shiftTimes moves every Time that lies in an agent's blocks.
func (r *Runner) shiftTimes(a *agent, d time.Duration) {
	shift := func(typ reflect.Type, p unsafe.Pointer, offset uintptr) {
		if p == nil {
			return
		}
		for _, at := range timesIn(typ) {
			t := (*Time)(unsafe.Add(p, offset+at)) // invariant: a typ lies at the offset
			*t = t.shift(d)
		}
	}
	for in := range r.instancesOf(a) {
		for _, id := range in.tree.withData {
			if data := in.tree.info[id].behavior.data; data != nil {
				shift(data, r.find(in.key(uint32(id))), 0)
			}
		}
		for _, id := range in.tree.withMemory {
			shift(in.tree.info[id].behavior.memory.typ, r.find(in.memoryKey(id)), 0)
		}
		variables := r.find(in.key(variablesKey))
		for _, s := range in.tree.own {
			shift(s.typ, variables, s.offset)
		}
	}
	for place := range a.mail {
		e, payload := r.letter(a, place)
		shift(e.typ, payload, 0)
	}
}

var timeOffsets sync.Map // from reflect.Type to []uintptr

// timesIn returns the offsets of the Times that lie within a value of a type.
func timesIn(typ reflect.Type) (offsets []uintptr) {
	if known, ok := timeOffsets.Load(typ); ok {
		return known.([]uintptr)
	}
	include := func(part reflect.Type, at uintptr) {
		for _, offset := range timesIn(part) {
			offsets = append(offsets, at+offset)
		}
	}
	switch {
	case typ == reflect.TypeFor[Time]():
		offsets = []uintptr{0}
	case typ.Kind() == reflect.Struct:
		for i := range typ.NumField() {
			include(typ.Field(i).Type, typ.Field(i).Offset)
		}
	case typ.Kind() == reflect.Array && len(timesIn(typ.Elem())) > 0:
		for i := range uintptr(typ.Len()) {
			include(typ.Elem(), i*typ.Elem().Size())
		}
	}
	timeOffsets.Store(typ, offsets)
	return offsets
}
