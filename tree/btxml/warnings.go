package btxml

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// A Warning is about something in a file that loads, but is probably not what its author meant, such as
// a variable that is read and never written.
type Warning struct {
	File         string
	Line, Column int    // from 1
	Message      string // what is wrong and how to mend it
}

// String returns "file:line:column: warning: message".
func (w Warning) String() string {
	return fmt.Sprintf("%s:%d:%d: warning: %s", w.File, w.Line, w.Column, w.Message)
}

// OnWarning makes [Load] call f with each warning, sorted by file and position, whether or not the file
// loads. Without this option, or if f is nil, warnings are logged to [slog.Default].
func OnWarning(f func(Warning)) Option { return func(s *settings) { s.onWarning = f } }

func logWarning(w Warning) { slog.Warn("btxml: " + w.String()) }

func dropWarning(Warning) {}

// warn adds a warning, unless its position has one already: each use of a subtree may find the same
// thing again.
func (l *loader) warn(pos document.Position, format string, args ...any) {
	if !l.warned[pos] && len(l.doc.Warnings) < document.MaxErrors {
		l.warned[pos] = true
		l.doc.Warnings.Addf(pos, format, args...)
	}
}

// finishWarnings returns the warnings, once all trees are compiled.
func (l *loader) finishWarnings() (all []Warning) {
	if len(l.errors) == 0 { // or else a mistake may hide a variable's use
		l.warnOfUnused()
	}
	var sorted document.Errors
	errors.As(l.doc.Warnings.Err(), &sorted)
	for _, w := range sorted {
		all = append(all, Warning{w.Pos.File, w.Pos.Line, w.Pos.Column, w.Msg})
	}
	return all
}

// A scriptEnv is the script.Env of one arg.
type scriptEnv struct {
	*scope
	arg *portArgument
}

func (e scriptEnv) Warn(w *script.Error) {
	if len(e.doc.Warnings) < document.MaxErrors && e.spend(w.Offset/64) {
		e.warn(e.arg.placeOf(w), "%s: %s", e.arg.attrName(), w.Message)
	}
}

// A mention is a place that reads or writes a variable.
type mention struct {
	arg    *portArgument
	offset int
	name   string

	isCreation bool // whether it is a script's :=
}

// usage is where a variable is first read and written.
type usage struct {
	read, write     mention
	readIn, writeIn *scope
	mayLookUnused   bool // whether to give no warning if it is only read or only written, as the game may do the other
}

func (u *usage) noteRead(in *scope, m mention) {
	if u.readIn == nil {
		u.read, u.readIn = m, in
	}
}

func (u *usage) noteWrite(in *scope, m mention) {
	if u.writeIn == nil {
		u.write, u.writeIn = m, in
	}
}

// An unusedVariable is a variable that is only read, or only written.
type unusedVariable struct {
	usage
	dotted *dottedName // if its name has a dot
	isSure bool        // whether the loader can see everything that could use it
}

// noteUnused keeps what warnOfUnused needs of the variables of one tree.
func (l *loader) noteUnused(isMain bool) {
	for _, fv := range l.variables {
		switch {
		case fv.readIn != nil && fv.writeIn != nil || fv.registered != nil || fv.mayLookUnused:
			l.usefulWrites[fv.write] = true
		case fv.readIn != nil || fv.writeIn != nil:
			l.unused = append(l.unused, unusedVariable{fv.usage, fv.dotted, isMain && (!l.unknown.mayBeTheGames() || !l.hasStandIns)})
		}
	}
}

// warnOfUnused warns of the variables that are only read or only written. If the game's variables are
// unknown, the game may do the other half. A warning then needs more: a := that creates the variable, or
// a similar name that is used the other way.
func (l *loader) warnOfUnused() {
	for _, v := range l.unused {
		m, in, isRead := v.write, v.writeIn, v.readIn != nil
		if isRead {
			m, in = v.read, v.readIn
		}
		if l.usefulWrites[m] || len(l.doc.Warnings) >= document.MaxErrors {
			continue
		}
		l.usefulWrites[m] = true // so that it is looked at once
		similar := in.similarName(m.name, isRead, v.isSure)
		isMeantAsField := isRead && v.isSure && v.dotted != nil && v.dotted.key == m.name && ownerKey(similar) == ""
		switch {
		case isMeantAsField:
			l.warn(m.arg.At(m.offset), "%q is read and never written; %s", m.name, in.adviseOnField(v.dotted))
		case m.arg.Name == m.name && m.arg.key == "" && (m.name == "autoremap" || guardIndex("_"+m.name) >= 0):
			l.warn(m.arg.Pos, "%q is written and never read; did you mean \"_%[1]s\"?", m.name)
		case similar != "" && isRead:
			l.warn(m.arg.At(m.offset), "%q is read and never written; did you mean %q?", m.name, similar)
		case similar != "":
			l.warn(m.arg.At(m.offset), "%q is written and never read; did you mean %q?", m.name, similar)
		case !v.isSure && (isRead || !m.isCreation):
		case isRead:
			l.warn(m.arg.At(m.offset), "%q is read and never written; %s", m.name, in.adviseOnUnwritten(m.name))
		default:
			l.warn(m.arg.At(m.offset), "%q is written and never read; remove it or, if the game reads it, register it with btxml.Var", m.name)
		}
	}
}

// warnOfRepeatedIDs warns of each stable id that two nodes of a tree share. first records where each id
// was first seen.
func (l *loader) warnOfRepeatedIDs(elem *resolvedElement, first map[string]document.Position) {
	if id, _ := elem.Attr("_id"); elem.stableID != "" {
		if other, isTaken := first[elem.stableID]; isTaken {
			l.warn(id.ValuePos, "the node on line %d has the _id %q too, so a patch cannot tell them apart by it; give one of them another", other.Line, elem.stableID)
		} else {
			first[elem.stableID] = elem.Pos
		}
	}
	for _, child := range elem.resolvedChildren {
		l.warnOfRepeatedIDs(child, first)
	}
}

// warnOfMisspeltOverrides warns of a SubTree's key that the subtree does not use, if the subtree does
// use a registered variable of a similar name. warnOfUnused cannot find that, since it assumes that the
// game writes its variables.
func (x *expandedNode) warnOfMisspeltOverrides() {
	for _, a := range x.args {
		isUnused := a.key != "" && !a.isDefault && x.inner.bindings[a.Name].lookups == 1 // by the remapping itself
		if !isUnused || x.warned[a.Pos] || x.registry.variables[a.Name] != nil {
			continue
		}
		used := slices.DeleteFunc(x.speller.Candidates(maps.Keys(x.inner.bindings)), func(name string) bool {
			return x.registry.variables[name] == nil || x.arg(name) != nil || differBySuffix(name, a.Name) || len(name) < 3
		})
		if hint := document.Suggest(a.Name, used); hint != "" {
			x.warn(a.Pos, "tree %q does not use %q%s", x.callee.ID, a.Name, hint)
		}
	}
}

// similarName returns the variable that a name may be a misspelling of, or "".
func (s *scope) similarName(name string, isRead, isSure bool) string {
	candidates := s.speller.Candidates(func(yield func(string) bool) {
		for name := range s.registry.variables {
			if !yield(name) {
				return
			}
		}
		s.visibleKeys(func(b *binding) bool { return isRead && b.writeIn != nil || !isRead && b.readIn != nil }, yield)
	})
	return document.Nearest(name, slices.DeleteFunc(candidates, func(other string) bool {
		isTooShort := len(name) < 3 && !strings.EqualFold(name, other) // to be like one name more than another
		return other == "" || other == name || isTooShort || differBySuffix(name, other) || !isSure && (len(name) < 4 || !document.IsSlip(name, other))
	}))
}

// differBySuffix reports whether two names differ only in a final number or one-letter suffix, as pose1
// and pose2, or goal_x and goal_y, do. Such names are meant to differ.
func differBySuffix(a, b string) bool {
	stem := func(name string) string {
		name = strings.TrimRight(strings.TrimPrefix(name, "@"), "0123456789")
		if i := len(name) - len("_x"); i >= 0 && name[i] == '_' {
			return name[:i]
		}
		return name
	}
	return stem(a) == stem(b)
}

func (s *scope) adviseOnUnwritten(name string) string {
	switch {
	case strings.ContainsAny(name, "+*<>!&|(") || strings.Contains(name, " - ") || strings.Contains(name, " / "):
		return "a port cannot work out an expression, so store its value in a script first"
	case s.call != nil && s.call.callee != nil && name != "name" && name != "ID" && s.call.arg(name) == nil && !s.call.autoremap && name[0] != '@':
		return fmt.Sprintf("give it to the SubTree at %v, as in %s=\"{%[2]s}\"", s.call.Pos, name)
	}
	return "write it or, if the game does, register it with btxml.Var"
}

// adviseOnField says why a dotted name that nothing writes is no field.
func (s *scope) adviseOnField(d *dottedName) string {
	owner := ownerKey(d.key)
	if d.owner.typ != nil {
		return fmt.Sprintf("%q has no fields, so read the value with a sensor, or with a function in a script", owner)
	}
	if similar := s.similarName(owner, true, true); similar != "" {
		return fmt.Sprintf("did you mean %q?", similar+d.key[len(owner):])
	}
	return fmt.Sprintf("to read a field of %q, %s", owner, s.adviseOnUnwritten(owner))
}
