package script

import "github.com/kaiware-bt/kaiware/tree"

type node struct{}
type term struct{}
type inference struct {
	known   func(string) Kind
	created map[string]Kind
	uses    []Use
}
type compiler struct {
	script *Script
	env    Env
	place  string
}

var errPending = errorAt(0, "scripts are not implemented yet")

func parse(string) ([]*node, error)                           { return nil, errPending }
func (*inference) walk(*node) term                            { return term{} }
func (*inference) suggest(term, Kind, Kind)                   {}
func (compiler) condition() (func(*tree.Context) bool, error) { return nil, errPending }
func (compiler) effects([]*node) (func(*tree.Context), error) { return nil, errPending }
