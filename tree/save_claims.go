package tree

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree/internal/codec"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// Claims are saved as their nodes' runtime data. A save of a whole system also has the numbers of
// places that the game has set.

// pools writes them and the count of claims, unless there are none of either.
func (s *saveWriter) pools() {
	table := &s.runner.claims
	pools := slices.SortedStableFunc(slices.Values(table.Pools.Values), func(a, b *store.WorldPool) int { return cmp.Compare(a.Name, b.Name) })
	var list codec.Writer
	for _, p := range pools {
		var entries [][]byte
		for _, q := range p.Queues {
			if !q.HasOwnPlaces {
				continue
			}
			var entry codec.Writer
			if codecs.For(p.Type).Write(&entry, q.Key); entry.Err != nil {
				s.Fail(fmt.Errorf("tree: saving a key of pool %q: %w", p.Name, entry.Err))
			}
			entry.Count(q.Places)
			entries = append(entries, entry.Buf)
		}
		if len(entries) > 0 {
			slices.SortFunc(entries, bytes.Compare)
			list.Text(p.Name)
			list.Text(codecs.For(p.Type).Signature)
			list.Bytes(bytes.Join(entries, nil))
		}
	}
	if table.Turns > 0 || len(list.Buf) > 0 {
		s.version = max(s.version, 2)
		s.Uint(table.Turns + 1)
		s.Buf = append(s.Buf, list.Buf...)
	}
}

// savedPools are what a save has of claims, besides its nodes' data.
type savedPools struct {
	Turns  uint64
	places []savedPlaces
}

type savedPlaces struct {
	pool   *layout.Pool
	key    unsafe.Pointer
	places int
}

// installPools makes the table anew, once the agents have been installed.
func (r *Runner) installPools(saved savedPools) {
	r.claims = worldClaims{}
	r.claims.Turns = saved.Turns
	for _, p := range saved.places {
		r.setPlaces(p.pool, p.key, p.places)
	}
	r.relinkClaims()
}

// pools reads the rest of the save.
func (rd *saveReader) pools() (table savedPools) {
	if len(rd.Buf) == 0 {
		return table
	}
	table.Turns = rd.Uint() - 1
	rd.Check(table.Turns <= math.MaxInt64, "its number of claims is out of range")
	converter := newConverter()
	converter.Time, converter.Entity = rd.Time, rd.Entity
	for len(rd.Buf) > 0 {
		name, signature, rest := rd.Text(), rd.Text(), rd.Begin()
		shape, err := codec.ParseShape(signature)
		if err != nil {
			rd.Fail(err)
			return table
		}
		form, pools := &codec.Form{Shape: shape}, poolsFor(name, signature, rd.migrate)
		if len(pools) == 0 && !rd.migrate && !rd.keepVariables {
			rd.Fail(fmt.Errorf("%w: there is no pool %q with keys of the type %s", ErrTreeChanged, name, signature))
		}
		for len(rd.Buf) > 0 {
			old, places := codec.Old{Form: form, Bytes: rd.Take(shape)}, rd.Below(math.MaxInt, "a number of places")
			for _, p := range pools {
				if key := reflect.New(p.Type); rd.Err == nil && converter.Convert(old, p.Type, key.UnsafePointer()) == nil && key.Elem().Equal(key.Elem()) {
					table.places = append(table.places, savedPlaces{p, key.UnsafePointer(), places})
				}
			}
		}
		rd.End(rest)
	}
	return table
}

// poolsFor returns the program's pools with a name and a signature or, if keys may be converted,
// all with the name.
func poolsFor(name, signature string, convert bool) []*layout.Pool {
	var named, same []*layout.Pool
	knownPools.Lock()
	defer knownPools.Unlock()
	for _, p := range knownPools.named[name] {
		if named = append(named, p); codecs.For(p.Type).Signature == signature {
			same = append(same, p)
		}
	}
	if convert {
		return named
	}
	return same
}
