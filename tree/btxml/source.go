package btxml

import (
	"github.com/kaiware-bt/kaiware/tree"
)

// withSource says of a node, case, choice or state that it is the element at s.
func withSource[Part any](s *site, part Part) Part {
	name, pos, attrs := s.Name, s.Pos, s.Attrs
	tree.Internal.SetSource(&part, func() tree.Source {
		source := tree.Source{File: pos.File, Line: pos.Line, Column: pos.Column, Element: name}
		for _, a := range attrs {
			source.Attributes = append(source.Attributes, tree.Attribute{Name: a.Name, Value: a.Value})
		}
		return source
	})
	return part
}
