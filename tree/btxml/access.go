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

// What each element reads and writes, so that a migration can tell which values an agent lacks.

// withAccesses returns n with a note of the variables in some of the site's args.
func (s *site) withAccesses(n tree.Node, args []*arg, areGuards bool) tree.Node {
	var all []layout.Use
	note := func(in *scope, key string, kind layout.AccessKind) {
		if v := in.variableNamed(key); v != nil {
			all = append(all, layout.Use{Variable: tree.Internal.VariableOf(v), Kind: kind})
		}
	}
	for _, a := range args {
		if a.key != "" {
			isUnknown := s.unknown.hasAnyPort(s.kind) && !slices.ContainsFunc(s.kind.ports, func(p port) bool { return p.name == a.Name })
			if a.port.direction != document.Output && a.port.form != nameForm {
				note(s.scope, a.key, layout.Reads)
			}
			if a.writes() && !a.isPiece || isUnknown {
				note(s.scope, a.key, s.kindOfWrite(a))
			}
			continue
		}
		if a.script == nil {
			continue
		}
		names, kind := a.scriptNames(), s.kindOfWrite(a)
		for _, name := range names.read {
			note(s.scopeOf(a), name, layout.Reads)
		}
		for _, name := range names.written {
			if areGuards || !s.isPart() {
				note(s.scopeOf(a), name, kind)
			}
		}
	}
	for _, child := range s.children { // it is the parent that runs the scripts of a Case or the like
		for _, a := range child.args {
			if a.script != nil && !areGuards && !child.broken && child.isPart() {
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

// scriptNames are the names in a script, each at most once in a list.
type scriptNames struct {
	read, written []string // a name is read only if the script has not set it first
	hasCall       bool     // of a function of the game's
}

func (a *arg) scriptNames() *scriptNames {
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

// kindOfWrite says how the site's node writes the variables of an arg.
func (s *site) kindOfWrite(a *arg) layout.AccessKind {
	switch isTest := a.script != nil && (a.port.form == conditionForm || a.port.form == numberForm); {
	case isTest && (guardIndex(a.Name) >= 0 || len(s.children) > 0): // which comes before what it guards
		return layout.Writes
	case guardIndex(a.Name) >= 0 || s.kind == nil:
	case s.kind.origin == userNode || s.kind.origin == standIn:
		return layout.Writes
	case s.Name == "Script" && s.onlySetsOwnVariables(a), s.Name == setBlackboard, s.Name == "Service", a.key != "" && len(s.children) > 0:
		return layout.Repeats
	}
	return layout.WritesAtEnd
}

// onlySetsOwnVariables reports whether a script calls no function of the game's, and writes nothing that is shared.
func (s *site) onlySetsOwnVariables(a *arg) bool {
	return !a.scriptNames().hasCall && !slices.ContainsFunc(a.scriptNames().written, func(name string) bool {
		l := s.scope.knownLink(name)
		return l == nil || l.game != nil && (l.game.declaration() == nil || isShared(l.game.declaration())) || l.mayBeShared
	})
}

// knownLink returns what a key, or the owner of a field, already means here. It is nil for a constant.
func (s *scope) knownLink(key string) *link {
	for s.isOverlay && s.links[key] == nil && s.links[ownerKey(key)] == nil {
		s = s.caller
	}
	if s.caller == nil {
		key = strings.TrimPrefix(key, "@")
	}
	if l := s.links[key]; ownerKey(key) == "" || l != nil && l.variable != nil && !l.isField() {
		return l
	}
	return s.knownLink(ownerKey(key))
}

// variableNamed returns the variable that a key means here, or is a field of. It is nil for anything else.
func (s *scope) variableNamed(key string) tree.Declaration {
	l := s.knownLink(key)
	if l == nil || l.variable == nil && s.purpose != forComparing {
		return nil
	}
	if s.purpose != forComparing {
		return l.variable.declaration()
	}
	for l.outer != nil {
		l = l.outer
	}
	return cmp.Or(l.declaration, l.standIn)
}
