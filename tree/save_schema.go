package tree

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree/internal/codec"
)

var codecs = codec.Set{Time: reflect.TypeFor[Time]()}

// An outline is what a save says of a tree: enough to tell whether a tree is
// still the same, and if not, what differs. A save refers to nodes, variables
// and events by their places in it.
type outline struct {
	name      string
	nodes     []outlineNode // depth first
	variables []outlineItem // by name
	events    []outlineItem // by name
}

type outlineNode struct {
	name, label, params string
	data                string // see dataSignature
	children            int
}

type outlineItem struct {
	name      string
	isStamp   bool
	signature string
}

// A schema is a tree's outline and the means to save what that lists.
type schema struct {
	outline
	encoded []byte

	data, memory []*codec.Codec // by node id
	slots        []*slot
	slotCodecs   []*codec.Codec
	listeners    []*listener
}

// schema returns the tree's schema, which it makes on first need.
func (t *Tree) schema() *schema {
	t.schemaOnce.Do(func() { t.cachedSchema = newSchema(t) })
	return t.cachedSchema
}

func newSchema(t *Tree) *schema {
	s := &schema{data: make([]*codec.Codec, len(t.nodes)), memory: make([]*codec.Codec, len(t.nodes))}
	s.name = t.name
	for id := rootID; int(id) < len(t.nodes); id++ {
		info := &t.info[id]
		if info.kind == statefulKind && !t.isGraft(id) {
			s.data[id] = codecs.For(info.behavior.data)
			if typ := info.behavior.memory.typ; typ != nil {
				s.memory[id] = codecs.For(typ)
			}
		}
		s.nodes = append(s.nodes, outlineNode{info.name, info.label, strings.Join(info.params, ", "), info.dataSignature(), len(info.children)})
	}
	s.slots = slices.SortedStableFunc(slices.Values(t.own), func(a, b *slot) int {
		return cmp.Or(cmp.Compare(a.fullName, b.fullName), cmp.Compare(a.sharing, b.sharing))
	})
	for _, slot := range s.slots {
		c := codecs.For(slot.typ)
		s.slotCodecs = append(s.slotCodecs, c)
		s.variables = append(s.variables, outlineItem{slot.fullName, slot.sharing == eventStamp, c.Signature})
	}
	s.listeners = slices.SortedFunc(maps.Values(t.events), func(a, b *listener) int { return cmp.Compare(a.name, b.name) })
	for _, l := range s.listeners {
		s.events = append(s.events, outlineItem{name: l.name, signature: codecs.For(l.typ).Signature})
	}
	s.encoded = s.encode()
	return s
}

// dataSignature says what a node keeps while it runs. For a built-in node the
// format's version says that, which leaves the engine free to change its types.
func (info *nodeInfo) dataSignature() string {
	switch {
	case info.behavior.custom:
		return codecs.For(info.behavior.data).Signature
	case info.kind == conditionKind:
		return "instant"
	case info.kind == doKind:
		return "none"
	}
	return "built-in"
}

// encode writes the outline. A string is written out the first time, and after
// that as its number.
func (o *outline) encode() []byte {
	var w codec.Writer
	numbers := map[string]int{}
	text := func(s string) {
		if n, ok := numbers[s]; ok {
			w.Count(n)
			return
		}
		w.Count(len(numbers))
		w.Text(s)
		numbers[s] = len(numbers)
	}
	text(o.name)
	w.Count(len(o.nodes))
	for _, n := range o.nodes {
		for _, s := range []string{n.name, n.label, n.params, n.data} {
			text(s)
		}
		w.Count(n.children)
	}
	for _, items := range [][]outlineItem{o.variables, o.events} {
		w.Count(len(items))
		for _, item := range items {
			text(item.name)
			w.Bool(item.isStamp)
			text(item.signature)
		}
	}
	return w.Buf
}

func decodeOutline(encoded []byte) (*outline, error) {
	r := codec.Reader{Buf: encoded}
	var texts []string
	text := func() string {
		n := r.Below(len(texts)+1, "the number of a string")
		if n == len(texts) {
			texts = append(texts, r.Text())
		}
		return texts[n]
	}
	o := &outline{name: text()}
	for n := r.Count(); n > 0 && r.Err == nil; n-- {
		o.nodes = append(o.nodes, outlineNode{text(), text(), text(), text(), r.Below(MaxNodes, "a number of children")})
	}
	for _, items := range []*[]outlineItem{&o.variables, &o.events} {
		for n := r.Count(); n > 0 && r.Err == nil; n-- {
			*items = append(*items, outlineItem{text(), r.Bool(), text()})
		}
	}
	r.End(nil)
	return o, r.Err
}

// changeTo returns an ErrTreeChanged that says how t differs from the outline.
func (o *outline) changeTo(t *Tree) error {
	now := t.schema()
	change := ""
	for i := range min(len(o.nodes), len(now.nodes)) {
		if change = o.nodes[i].changeTo(now.nodes[i]); change != "" {
			change = t.path(rootID+nodeID(i)) + " " + change
			break
		}
	}
	change = cmp.Or(change,
		itemChange("event", o.events, now.events),
		itemChange("variable", o.variables, now.variables))
	if change == "" && o.name != now.name {
		change = fmt.Sprintf("it is named %q, and was %q", now.name, o.name)
	}
	if change == "" {
		return damaged("its outline of the tree makes no sense")
	}
	return fmt.Errorf("%w: %s", ErrTreeChanged, change)
}

func (was outlineNode) changeTo(is outlineNode) string {
	switch {
	case is.name != was.name || is.label != was.label || is.params != was.params:
		return fmt.Sprintf("is %v, and was %v", is, was)
	case is.children != was.children:
		return fmt.Sprintf("has %d children, and had %d", is.children, was.children)
	case is.data != was.data:
		return fmt.Sprintf("has the runtime data %s, and had %s", is.data, was.data)
	}
	return ""
}

func (was outlineNode) String() string {
	t := traits{name: was.name, label: was.label}
	if was.params != "" {
		t.params = []string{was.params}
	}
	return t.String()
}

func itemChange(what string, was, is []outlineItem) string {
	namesake := func(items []outlineItem, item outlineItem) int {
		return slices.IndexFunc(items, func(other outlineItem) bool { return other.name == item.name && other.isStamp == item.isStamp })
	}
	for _, item := range was {
		switch i := namesake(is, item); {
		case i < 0:
			return fmt.Sprintf("%s %q is gone", what, item.name)
		case is[i] != item:
			return fmt.Sprintf("%s %q has the type %s, and had %s", what, item.name, is[i].signature, item.signature)
		}
	}
	for _, item := range is {
		if namesake(was, item) < 0 {
			return fmt.Sprintf("%s %q is new", what, item.name)
		}
	}
	return ""
}
