package layout

import (
	"hash/maphash"
	"reflect"
	"unique"
)

// A Signature is what a variable or an event is known by.
type Signature struct {
	Name    string
	Type    reflect.Type
	Sharing Sharing
}

// An Identity stands for a signature, and is quick to compare and look up.
type Identity struct {
	Handle unique.Handle[Signature]
	Hash   uint32 // differs from one process to the next
}

var identitySeed = maphash.MakeSeed()

// Identity returns the signature's identity. Equal signatures have equal identities.
func (s Signature) Identity() Identity {
	return Identity{unique.Make(s), uint32(maphash.String(identitySeed, s.Name))}
}

// An IdentityMap is a hash table with linear probing. Every use of a variable or an
// event looks into one, and a Go map would take several times as long. The zero
// IdentityMap is empty.
type IdentityMap[V any] struct {
	entries []identityEntry[V] // a power of two of them, at most half in use
	Values  []*V               // in the order of adding
}

type identityEntry[V any] struct {
	Identity
	value *V
}

// Get returns the value for id, or nil.
func (m *IdentityMap[V]) Get(id Identity) *V {
	for i := uint(id.Hash); len(m.entries) > 0; i++ {
		if e := &m.entries[i&uint(len(m.entries)-1)]; e.Handle == id.Handle || e.value == nil {
			return e.value
		}
	}
	return nil
}

// Add enters a value for an id that has none.
func (m *IdentityMap[V]) Add(id Identity, value *V) {
	m.Values = append(m.Values, value)
	if old := m.entries; 2*len(m.Values) > len(old) {
		m.entries = make([]identityEntry[V], max(2*len(old), 4))
		for _, e := range old {
			if e.value != nil {
				m.place(e)
			}
		}
	}
	m.place(identityEntry[V]{id, value})
}

func (m *IdentityMap[V]) place(e identityEntry[V]) {
	i, mask := uint(e.Hash), uint(len(m.entries)-1)
	for m.entries[i&mask].value != nil {
		i++
	}
	m.entries[i&mask] = e
}
