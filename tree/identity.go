package tree

import (
	"hash/maphash"
	"reflect"
	"unique"
)

// A signature is what a variable or an event is known by.
type signature struct {
	name    string
	typ     reflect.Type
	sharing sharing
}

// An identity stands for a signature, and is quick to compare and look up.
type identity struct {
	handle unique.Handle[signature]
	hash   uint32 // differs from one process to the next
}

var identitySeed = maphash.MakeSeed()

func (s signature) identity() identity {
	return identity{unique.Make(s), uint32(maphash.String(identitySeed, s.name))}
}

// An identityMap is a hash table with linear probing. Every use of a variable or an
// event looks into one, and a Go map would take several times as long. The zero
// identityMap is empty.
type identityMap[V any] struct {
	entries []identityEntry[V] // a power of two of them, at most half in use
	values  []*V               // in the order of adding
}

type identityEntry[V any] struct {
	identity
	value *V
}

// get returns the value for id, or nil.
func (m *identityMap[V]) get(id identity) *V {
	for i := uint(id.hash); len(m.entries) > 0; i++ {
		if e := &m.entries[i&uint(len(m.entries)-1)]; e.handle == id.handle || e.value == nil {
			return e.value
		}
	}
	return nil
}

// add enters a value for an id that has none.
func (m *identityMap[V]) add(id identity, value *V) {
	m.values = append(m.values, value)
	if old := m.entries; 2*len(m.values) > len(old) {
		m.entries = make([]identityEntry[V], max(2*len(old), 4))
		for _, e := range old {
			if e.value != nil {
				m.place(e)
			}
		}
	}
	m.place(identityEntry[V]{id, value})
}

func (m *identityMap[V]) place(e identityEntry[V]) {
	i, mask := uint(e.hash), uint(len(m.entries)-1)
	for m.entries[i&mask].value != nil {
		i++
	}
	m.entries[i&mask] = e
}
