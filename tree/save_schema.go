package tree

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree/internal/codec"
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
	listeners    []*listener
}

// schema returns the tree's schema, which it makes on first need.
func (t *Tree) schema() *schema {
	t.saving.once.Do(func() { t.saving.schema = newSchema(t) })
	return t.saving.schema
}

// changeSince returns an ErrTreeChanged that says how t differs from a saved outline.
func (t *Tree) changeSince(was *savefile.Outline) error {
	return savefile.Change(was, &t.schema().Outline, func(index int) string { return t.Node(index).Path() })
}

func newSchema(t *Tree) *schema {
	s := &schema{data: make([]*codec.Codec, len(t.nodes)), memory: make([]*codec.Codec, len(t.nodes))}
	s.Name = t.name
	for id := rootID; int(id) < len(t.nodes); id++ {
		info := &t.info[id]
		if info.behavior.data != nil && !t.isGraft(id) {
			s.data[id] = codecs.For(info.behavior.data)
			if typ := info.behavior.memory.typ; typ != nil {
				s.memory[id] = codecs.For(typ)
			}
		}
		s.Nodes = append(s.Nodes, savefile.Node{
			Name: info.name, Label: info.label, Params: strings.Join(info.params, ", "),
			Data: info.dataSignature(), Children: int(info.children),
		})
	}
	for _, slot := range t.ownByName {
		c := codecs.For(slot.typ)
		s.variables = append(s.variables, c)
		s.Variables = append(s.Variables, savefile.Item{Name: slot.fullName, IsStamp: slot.sharing == eventStamp, Signature: c.Signature})
	}
	s.listeners = slices.SortedFunc(slices.Values(t.events.values), func(a, b *listener) int { return cmp.Compare(a.name, b.name) })
	for _, l := range s.listeners {
		s.Events = append(s.Events, savefile.Item{Name: l.name, Signature: codecs.For(l.typ).Signature})
	}
	s.withoutIDs = s.Encode()
	for i := range s.Nodes {
		s.Nodes[i].ID = t.info[rootID+nodeID(i)].id
	}
	s.encoded = s.Encode()
	return s
}

// dataSignature says what a node keeps while it runs. For a built-in node the
// format's version says that, which leaves the engine free to change its types.
func (info *nodeInfo) dataSignature() string {
	switch {
	case info.behavior.custom:
		return codecs.For(info.behavior.data).Signature
	case info.behavior.subject != "" || info.behavior.claiming != nil:
		return savefile.BuiltInAbout(info.behavior.subject, codecs.For(info.behavior.data).Signature)
	case info.kind == conditionKind:
		return savefile.InstantData
	case info.kind == doKind:
		return savefile.NoData
	}
	return savefile.BuiltInData
}
