package persist

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree/internal/codec"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/savefile"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// Claims are saved as their nodes' runtime data. A save of a whole system also has the numbers of
// places that the game has set.

// knownPools holds every pool that the program has made, by name, so that a save can name one.
var knownPools = struct {
	sync.Mutex
	named map[string][]*layout.Pool
}{named: map[string][]*layout.Pool{}}

// NotePool registers a new pool, in place of any with its name and type.
func NotePool(p *layout.Pool) {
	knownPools.Lock()
	defer knownPools.Unlock()
	others := slices.DeleteFunc(slices.Clone(knownPools.named[p.Name]), func(other *layout.Pool) bool { return other.Type == p.Type })
	knownPools.named[p.Name] = append(others, p)
}

// Places is the number of places that the game has set for a key.
type Places struct {
	Pool   *layout.Pool
	Key    unsafe.Pointer
	Number int
}

// pools writes the numbers of places and the count of claims, unless there are none of either.
func (s *Writer) pools() {
	table := s.world.Claims
	pools := slices.SortedStableFunc(slices.Values(table.Pools.Values), func(a, b *store.WorldPool) int { return cmp.Compare(a.Name, b.Name) })
	var list codec.Writer
	for _, p := range pools {
		var entries [][]byte
		for _, q := range p.Queues {
			if !q.HasOwnPlaces {
				continue
			}
			entry := codec.Writer{Entity: s.Entity}
			if Codecs.For(p.Type).Write(&entry, q.Key); entry.Err != nil {
				s.Fail(fmt.Errorf("tree: saving a key of pool %q: %w", p.Name, entry.Err))
			}
			entry.Count(q.Places)
			entries = append(entries, entry.Buf)
		}
		if len(entries) > 0 {
			slices.SortFunc(entries, bytes.Compare)
			list.Text(p.Name)
			list.Text(Codecs.For(p.Type).Signature)
			list.Bytes(bytes.Join(entries, nil))
		}
	}
	if table.Turns > 0 || len(list.Buf) > 0 {
		s.Uint(table.Turns + 1)
		s.Buf = append(s.Buf, list.Buf...)
	}
}

// pools reads the count of claims and the numbers of places, which end the save.
func (rd *Reader) pools() {
	if len(rd.Buf) == 0 {
		return
	}
	rd.Turns = rd.Uint() - 1
	rd.Check(rd.Turns <= math.MaxInt64, "its number of claims is out of range")
	for len(rd.Buf) > 0 {
		m := rd.migrating()
		m.beginAgent(nil)
		name, signature, rest := rd.Text(), rd.Text(), rd.Begin()
		form, pools := rd.form(signature), rd.poolsFor(name, signature)
		for len(rd.Buf) > 0 {
			if key, number := rd.take(form), rd.Below(math.MaxInt, "a number of places"); rd.Err == nil {
				rd.Places = m.appendPlaces(rd.Places, name, key, number, pools)
			}
		}
		rd.End(rest)
	}
}

// poolsFor returns the pools that take the saved numbers of a pool: those to which the patches have moved its
// claims, or else the program's with its name and signature, or else with its name.
func (rd *Reader) poolsFor(name, signature string) []*layout.Pool {
	knownPools.Lock()
	named := knownPools.named[name]
	knownPools.Unlock()
	pools := slices.DeleteFunc(slices.Clone(named), func(p *layout.Pool) bool { return Codecs.For(p.Type).Signature != signature })
	for _, p := range rd.patches {
		for _, to := range p.retypedPools(name, signature) {
			if !slices.ContainsFunc(pools, func(other *layout.Pool) bool { return other.ID == to.ID }) {
				pools = append(pools, to)
			}
		}
	}
	if len(pools) == 0 {
		return named
	}
	return pools
}

// retypedPools returns the pools of a name that the new tree has in place of one with a signature.
func (p *patch) retypedPools(name, signature string) []*layout.Pool {
	if p.tree == nil || slices.ContainsFunc(poolsNamed(p.tree, name), func(pool *layout.Pool) bool { return Codecs.For(pool.Type).Signature == signature }) {
		return nil
	}
	hadIt := slices.ContainsFunc(p.old.Nodes, func(n savefile.Node) bool {
		subject, data := n.Subject()
		return subject == strconv.Quote(name) && strings.Contains(data, "; key "+signature+"}")
	})
	if !hadIt {
		return nil
	}
	return poolsNamed(p.tree, name)
}

// poolsOf returns the pools in which a tree's nodes claim places, by name.
func poolsOf(t *layout.Tree) []*layout.Pool { return schemaOf(t).pools }

func findPools(t *layout.Tree) (pools []*layout.Pool) {
	seen := map[layout.Identity]bool{}
	for _, id := range t.WithData {
		if claiming := t.Nodes[id].Data.Claiming; claiming != nil && !seen[claiming.Pool.ID] {
			pools, seen[claiming.Pool.ID] = append(pools, claiming.Pool), true
		}
	}
	slices.SortStableFunc(pools, func(a, b *layout.Pool) int { return cmp.Compare(a.Name, b.Name) })
	return pools
}

// poolsNamed returns a tree's pools of one name.
func poolsNamed(t *layout.Tree, name string) []*layout.Pool {
	pools := poolsOf(t)
	from, _ := slices.BinarySearchFunc(pools, name, func(p *layout.Pool, name string) int { return cmp.Compare(p.Name, name) })
	to := from
	for to < len(pools) && pools[to].Name == name {
		to++
	}
	return pools[from:to]
}

// appendPlaces converts the key of a number of places for each of some pools. It is a loss if none takes it.
func (m *migration) appendPlaces(all []Places, name string, key codec.Old, number int, pools []*layout.Pool) []Places {
	reason, before := "there is no such pool", len(all)
	for _, p := range pools {
		converted := reflect.New(p.Type)
		switch dropped, err := m.converter.ConvertAll(key, p.Type, converted.UnsafePointer()); {
		case err != nil:
			reason = "a key does not convert: " + err.Error()
		case dropped != nil:
			reason = "a key does not convert: " + areGone(dropped)
		case converted.Elem().Equal(converted.Elem()):
			all = append(all, Places{p, converted.UnsafePointer(), number})
		}
	}
	if len(all) == before {
		m.lose(Loss{Kind: LostPlaces, Name: name, Reason: reason}, key)
	}
	return all
}

// stagePlaces converts the numbers of places of the pools whose keys get another type.
func (m *Carry) stagePlaces() {
	m.Places = m.Places[:0]
	for _, was := range poolsOf(m.outgoing) {
		kept, successors := m.world.Claims.Pools.Get(was.ID), retypedPoolsIn(m.incoming, was)
		if kept == nil || len(successors) == 0 {
			continue
		}
		form, staysInUse := &codec.Form{Type: was.Type}, m.isUsedElsewhere(func(t *layout.Tree) bool { return hasPool(t, was) })
		for _, q := range kept.Queues {
			if !q.HasOwnPlaces {
				continue
			}
			if m.Places = m.appendPlaces(m.Places, was.Name, codec.Old{Form: form, At: q.Key}, q.Places, successors); !staysInUse {
				m.Places = append(m.Places, Places{was, q.Key, was.Places})
			}
		}
	}
}

func hasPool(t *layout.Tree, p *layout.Pool) bool {
	return slices.ContainsFunc(poolsNamed(t, p.Name), func(other *layout.Pool) bool { return other.ID == p.ID })
}

// retypedPoolsIn returns the pools of a patched tree that are an old one with another type.
func retypedPoolsIn(t *layout.Tree, was *layout.Pool) []*layout.Pool {
	if hasPool(t, was) {
		return nil
	}
	return poolsNamed(t, was.Name)
}
