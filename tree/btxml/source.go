package btxml

import (
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/fileonly"
)

var (
	setSource  = fileonly.SetSource.(func(any, func() tree.Source))
	withOrigin = fileonly.WithOrigin.(func(any) tree.Option)
	instant    = fileonly.Instant.(func(string, func(*tree.Context) bool) tree.Node)
)

// withSource says of a node, case, choice or state that it is the element at s.
func withSource[Part any](s *site, part Part) Part {
	name, pos, attrs := s.Name, s.Pos, s.Attrs
	setSource(&part, func() tree.Source {
		source := tree.Source{File: pos.File, Line: pos.Line, Column: pos.Column, Element: name}
		for _, a := range attrs {
			source.Attributes = append(source.Attributes, tree.Attribute{Name: a.Name, Value: a.Value})
		}
		return source
	})
	return part
}
