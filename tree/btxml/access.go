package btxml

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// This file records what each element reads and writes, so that a migration can tell which values an agent lacks.

// withAccesses returns n with a record of the variables that args read and write. areGuards says whether
// args are x's guards or its ports.
func (x *expandedNode) withAccesses(n tree.Node, args []*portArgument, areGuards bool) tree.Node {
	var all []layout.Use
	note := func(in *scope, key string, kind layout.AccessKind) {
		if v := in.variableNamed(key); v != nil {
			all = append(all, layout.Use{Variable: tree.Internal.VariableOf(v), Kind: kind})
		}
	}
	for _, a := range args {
		if a.key != "" {
			isUnknown := x.unknown.hasAnyPort(x.def) && !slices.ContainsFunc(x.def.ports, func(p port) bool { return p.name == a.Name })
			if a.port.direction != document.Output && a.port.form != nameForm {
				note(x.scope, a.key, layout.Reads)
			}
			if a.writes() && !a.isPiece || isUnknown {
				note(x.scope, a.key, x.kindOfWrite(a))
			}
			continue
		}
		if a.script == nil {
			continue
		}
		names, kind := a.scriptNames(), x.kindOfWrite(a)
		for _, name := range names.read {
			note(x.scopeOf(a), name, layout.Reads)
		}
		for _, name := range names.written {
			if areGuards || !x.isWrapper() {
				note(x.scopeOf(a), name, kind)
			}
		}
	}
	for _, child := range x.children { // it is the parent that runs the scripts of a Case or the like
		for _, a := range child.args {
			if a.script != nil && !areGuards && !child.broken && child.isWrapper() {
				for _, name := range a.scriptNames().written {
					note(child.scopeOf(a), name, layout.Writes)
				}
			}
		}
	}
	if len(all) == 0 {
		return n
	}
	return tree.Internal.WithAccesses(n, all, areGuards)
}

// scriptNames lists the names that a script reads and writes. Neither list has repeats.
type scriptNames struct {
	read, written []string // a name is read only if the script has not set it first
	hasCall       bool     // whether the script calls a function of the game's
}

func (a *portArgument) scriptNames() *scriptNames {
	if a.names != nil {
		return a.names
	}
	a.names = new(scriptNames)
	isRead, isWritten := map[string]bool{}, map[string]bool{}
	for _, use := range a.script.AppendUses(nil, func(string) script.Kind { return script.Unknown }, false) {
		if _, _, isCall := script.PartOfCall(use.Name); isCall {
			a.names.hasCall = true
			continue
		}
		if reads := use.Access <= script.Update || ownerKey(use.Name) != ""; reads && !isRead[use.Name] && !isWritten[use.Name] {
			a.names.read, isRead[use.Name] = append(a.names.read, use.Name), true
		}
		if use.Access != script.Read && !isWritten[use.Name] {
			a.names.written, isWritten[use.Name] = append(a.names.written, use.Name), true
		}
	}
	return a.names
}

// kindOfWrite says when in its run x's node writes the variables of an arg, and whether it can safely do
// so again.
func (x *expandedNode) kindOfWrite(a *portArgument) layout.AccessKind {
	switch isTest := a.script != nil && (a.port.form == conditionForm || a.port.form == numberForm); {
	case isTest && (guardIndex(a.Name) >= 0 || len(x.children) > 0): // a test runs before the node that it guards
		return layout.Writes
	case guardIndex(a.Name) >= 0 || x.def == nil:
	case x.def.origin == registeredNode || x.def.origin == standInNode:
		return layout.Writes
	case x.Name == "Script" && x.onlySetsVariables(a), x.Name == setBlackboard, x.Name == "Service", a.key != "" && len(x.children) > 0:
		return layout.Repeats
	}
	return layout.WritesAtEnd
}

// onlySetsVariables reports whether a script calls no function of the game's, and writes only what are known to be variables.
func (x *expandedNode) onlySetsVariables(a *portArgument) bool {
	return !a.scriptNames().hasCall && !slices.ContainsFunc(a.scriptNames().written, func(name string) bool {
		b := x.scope.existingBinding(name)
		return b == nil || b.registered != nil && b.registered.declaration() == nil
	})
}

// existingBinding returns the binding of a key or, for a field, of its owner. Unlike bind it makes none:
// the result is nil for a constant.
func (s *scope) existingBinding(key string) *binding {
	for s.isOverlay && s.bindings[key] == nil && s.bindings[ownerKey(key)] == nil {
		s = s.caller
	}
	if s.caller == nil {
		key = strings.TrimPrefix(key, "@")
	}
	if b := s.bindings[key]; ownerKey(key) == "" || b != nil && b.variable != nil && !b.isField() {
		return b
	}
	return s.existingBinding(ownerKey(key))
}

// variableNamed returns the declaration of the variable that a key means, or is a field of. It returns
// nil for a sensor or a constant.
func (s *scope) variableNamed(key string) tree.Declaration {
	b := s.existingBinding(key)
	if b == nil || b.variable == nil && s.purpose != forComparing {
		return nil
	}
	if s.purpose != forComparing {
		return b.variable.declaration()
	}
	for b.outer != nil {
		b = b.outer
	}
	return cmp.Or(b.declaration, b.standIn)
}
