package persist

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/codec"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/savefile"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// A schema is a tree's outline and the means to save what that lists.
type schema struct {
	savefile.Outline
	encoded string

	// A tree that has only been given ids still has the outline of its earlier saves.
	withNames, withoutNames func() []string

	nodes     []nodeSchema   // by node id
	variables []*codec.Codec // in the order of OwnByName
	listeners []*layout.Listener
	pools     []*layout.Pool
}

// A nodeSchema has all that it takes to write or read one node, close together.
type nodeSchema struct {
	data, memory *codec.Codec // nil for none, and for a Graft node
	derive       func(child int, to unsafe.Pointer)
	class        alloc.Class // of its block
	kind         layout.Kind
	hasBranches  bool

	control    layout.NodeID // as in layout.Node
	inControl  uint16        // the child of that control that it is in
	top, owner layout.NodeID // see layout.Tree.TopOf; and the parent of that

	dataPlace, memoryPlace alloc.Place
}

// schemaOf returns the tree's schema, which it makes on first need.
func schemaOf(t *layout.Tree) *schema {
	t.Saving.Once.Do(func() { t.Saving.Schema = newSchema(t) })
	return t.Saving.Schema.(*schema)
}

// encodings returns the outlines that the tree can have in a save of some version.
func (s *schema) encodings(v savefile.Version) []string {
	if v.HasRegisteredNames() {
		return s.withNames()
	}
	return s.withoutNames()
}

func newSchema(t *layout.Tree) *schema {
	s := &schema{nodes: make([]nodeSchema, len(t.Nodes)), pools: findPools(t)}
	s.Name = t.Name
	for id := layout.RootID; int(id) < len(t.Nodes); id++ {
		info, n := &t.Nodes[id], &s.nodes[id]
		n.dataPlace, n.memoryPlace, n.top = store.DataPlace(info.Data, id), store.MemoryPlace(info.Data, id), t.TopOf(id)
		n.derive, n.class, n.kind, n.hasBranches = info.Data.Derive, info.Data.Class, info.Kind, info.Data.Branches > 0
		n.control, n.inControl, n.owner = info.Control, t.Nodes[n.top].Index, t.Nodes[n.top].Parent
		if info.Data.Type != nil && !t.IsGraft(id) {
			n.data = Codecs.For(info.Data.Type)
			if typ := info.Data.Memory.Type; typ != nil {
				n.memory = Codecs.For(typ)
			}
		}
		s.Nodes = append(s.Nodes, savefile.Node{
			Name: info.Name, RegisteredAs: info.RegisteredAs, Label: info.Label, ID: info.StableID, Params: strings.Join(info.Params, ", "),
			Data: dataSignature(info), Children: len(info.Children),
		})
	}
	for _, slot := range t.OwnByName {
		c := Codecs.For(slot.Type)
		s.variables = append(s.variables, c)
		s.Variables = append(s.Variables, savefile.Item{Name: slot.FullName, IsStamp: slot.Sharing == layout.EventStamp, Signature: c.Signature})
	}
	for _, slot := range t.Slots {
		if !slot.IsOwn {
			s.Shared = append(s.Shared, sharedInOutline(slot))
		}
	}
	slices.SortFunc(s.Shared, func(a, b savefile.Shared) int { return cmp.Compare(a.Name, b.Name) })
	s.listeners = slices.SortedFunc(slices.Values(t.Events.Values), func(a, b *layout.Listener) int { return cmp.Compare(a.Name, b.Name) })
	for _, l := range s.listeners {
		s.Events = append(s.Events, savefile.Item{Name: l.Name, Signature: Codecs.For(l.Type).Signature})
	}
	s.encoded = s.Encode()
	withoutIDs := func(o *savefile.Outline) string { return o.Edited(func(n *savefile.Node) { n.ID = "" }).Encode() }
	s.withNames = sync.OnceValue(func() []string { return []string{s.encoded, withoutIDs(&s.Outline)} })
	s.withoutNames = sync.OnceValue(func() []string {
		o := s.Edited(func(n *savefile.Node) { n.RegisteredAs = "" })
		o.Shared = nil
		return []string{o.Encode(), withoutIDs(o)}
	})
	return s
}

func sharedInOutline(s *layout.Slot) savefile.Shared {
	return savefile.Shared{Name: s.Name, IsWorlds: s.Sharing == layout.PerWorld, Signature: Codecs.For(s.Type).Signature}
}

// dataSignature says what a node keeps while it runs. For a built-in node the
// format's version says that, which leaves the engine free to change its types.
func dataSignature(info *layout.Node) string {
	switch {
	case info.Data.Custom:
		return Codecs.For(info.Data.Type).Signature
	case info.Data.Subject != "" || info.Data.Claiming != nil:
		return savefile.BuiltInAbout(info.Data.Subject, Codecs.For(info.Data.Type).Signature)
	case info.Kind == layout.ConditionKind:
		return savefile.InstantData
	case info.Kind == layout.DoKind:
		return savefile.NoData
	}
	return savefile.BuiltInData
}
