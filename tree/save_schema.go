package tree

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree/internal/codec"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/savefile"
)

var codecs = codec.Set{Time: reflect.TypeFor[Time]()}

// A schema is a tree's outline and the means to save what that lists.
type schema struct {
	savefile.Outline
	encoded    []byte
	withoutIDs []byte // so a tree that has only been given ids still takes earlier saves

	data, memory []*codec.Codec // by node id
	variables    []*codec.Codec // in the order of ownByName
	listeners    []*layout.Listener
}

// schemaOf returns the tree's schema, which it makes on first need.
func schemaOf(t *layout.Tree) *schema {
	t.Saving.Once.Do(func() { t.Saving.Schema = newSchema(t) })
	return t.Saving.Schema.(*schema)
}

// changeSince returns an ErrTreeChanged that says how t differs from a saved outline.
func changeSince(t *layout.Tree, was *savefile.Outline) error {
	return savefile.Change(was, &schemaOf(t).Outline, func(index int) string { return t.Path(layout.RootID + layout.NodeID(index)) })
}

func newSchema(t *layout.Tree) *schema {
	s := &schema{data: make([]*codec.Codec, len(t.Nodes)), memory: make([]*codec.Codec, len(t.Nodes))}
	s.Name = t.Name
	for id := layout.RootID; int(id) < len(t.Nodes); id++ {
		info := &t.Nodes[id]
		if info.Data.Type != nil && !t.IsGraft(id) {
			s.data[id] = codecs.For(info.Data.Type)
			if typ := info.Data.Memory.Type; typ != nil {
				s.memory[id] = codecs.For(typ)
			}
		}
		s.Nodes = append(s.Nodes, savefile.Node{
			Name: info.Name, Label: info.Label, Params: strings.Join(info.Params, ", "),
			Data: dataSignature(info), Children: len(info.Children),
		})
	}
	for _, slot := range t.OwnByName {
		c := codecs.For(slot.Type)
		s.variables = append(s.variables, c)
		s.Variables = append(s.Variables, savefile.Item{Name: slot.FullName, IsStamp: slot.Sharing == layout.EventStamp, Signature: c.Signature})
	}
	s.listeners = slices.SortedFunc(slices.Values(t.Events.Values), func(a, b *layout.Listener) int { return cmp.Compare(a.Name, b.Name) })
	for _, l := range s.listeners {
		s.Events = append(s.Events, savefile.Item{Name: l.Name, Signature: codecs.For(l.Type).Signature})
	}
	s.withoutIDs = s.Encode()
	for i := range s.Nodes {
		s.Nodes[i].ID = t.Nodes[layout.RootID+layout.NodeID(i)].StableID
	}
	s.encoded = s.Encode()
	return s
}

// dataSignature says what a node keeps while it runs. For a built-in node the
// format's version says that, which leaves the engine free to change its types.
func dataSignature(info *layout.Node) string {
	switch {
	case info.Data.Custom:
		return codecs.For(info.Data.Type).Signature
	case info.Data.Subject != "" || info.Data.Claiming != nil:
		return savefile.BuiltInAbout(info.Data.Subject, codecs.For(info.Data.Type).Signature)
	case info.Kind == layout.ConditionKind:
		return savefile.InstantData
	case info.Kind == layout.DoKind:
		return savefile.NoData
	}
	return savefile.BuiltInData
}
