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

// A Warning is something in a file that loads, and is probably not what its author meant.
type Warning struct {
	File         string
	Line, Column int    // from 1
	Message      string // what is wrong and how to mend it
}

// String returns "file:line:column: warning: message".
func (w Warning) String() string {
	return fmt.Sprintf("%s:%d:%d: warning: %s", w.File, w.Line, w.Column, w.Message)
}

// OnWarning has [Load] call f with each warning, in the order of their places, whether or not the
// file loads. Without it, or if f is nil, they go to [slog.Default].
func OnWarning(f func(Warning)) Option { return func(s *settings) { s.onWarning = f } }

func logWarning(w Warning) { slog.Warn("btxml: " + w.String()) }

func dropWarning(Warning) {}

// warn adds a warning, unless its place has one already: each use of a subtree may find it again.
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
	arg *arg
}

func (e scriptEnv) Warn(w *script.Error) {
	if len(e.doc.Warnings) < document.MaxErrors && e.spend(w.Offset/64) {
		e.warn(e.arg.placeOf(w), "%s: %s", e.arg.title(), w.Message)
	}
}

// A mention is a place that reads or writes a variable.
type mention struct {
	arg    *arg
	offset int
	name   string

	isCreation bool // whether it is a script's :=
}

// usage is where a variable is first read and written.
type usage struct {
	read, write     mention
	readIn, writeIn *scope
	isExempt        bool // whether the game, or a tree that is out of sight, may do the other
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

// An unusedVariable is one that is only read, or only written.
type unusedVariable struct {
	usage
	dotted *dottedName // if its name has a dot
	isSure bool        // whether all that could use it is in sight
}

// noteUnused keeps what warnOfUnused needs of the variables of one tree.
func (l *loader) noteUnused(isMain bool) {
	for _, c := range l.cells {
		switch {
		case c.readIn != nil && c.writeIn != nil || c.game != nil || c.isExempt:
			l.usefulWrites[c.write] = true
		case c.readIn != nil || c.writeIn != nil:
			l.unused = append(l.unused, unusedVariable{c.usage, c.dotted, isMain && (!l.unknown.mayBeTheGames() || !l.hasStandIns)})
		}
	}
}

// warnOfUnused warns of the variables that only one side uses. Where a game's variables are not
// known, that alone is no sign of a mistake, so it takes a := or a similar name on the other side.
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

// warnOfRepeatedIDs finds the stable ids that two nodes of a tree have. first is where each was seen.
func (l *loader) warnOfRepeatedIDs(st *step, first map[string]document.Position) {
	if id, _ := st.Attr("_id"); st.id != "" {
		if other, isTaken := first[st.id]; isTaken {
			l.warn(id.ValuePos, "the node on line %d has the _id %q too, so a patch cannot tell them apart by it; give one of them another", other.Line, st.id)
		} else {
			first[st.id] = st.Pos
		}
	}
	for _, child := range st.steps {
		l.warnOfRepeatedIDs(child, first)
	}
}

// warnOfMisspeltOverrides finds a key of a SubTree that nothing inside uses, and that is like a variable of
// the game's which something does. No other warning shows that, since the game writes its variables.
func (s *site) warnOfMisspeltOverrides() {
	for _, a := range s.args {
		isUnused := a.key != "" && !a.isDefault && s.inner.links[a.Name].lookups == 1 // by the remapping itself
		if !isUnused || s.warned[a.Pos] || s.registry.variables[a.Name] != nil {
			continue
		}
		used := slices.DeleteFunc(s.speller.Candidates(maps.Keys(s.inner.links)), func(name string) bool {
			return s.registry.variables[name] == nil || s.arg(name) != nil || isSibling(name, a.Name) || len(name) < 3
		})
		if hint := document.Suggest(a.Name, used); hint != "" {
			s.warn(a.Pos, "tree %q does not use %q%s", s.callee.ID, a.Name, hint)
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
		s.visibleKeys(func(l *link) bool { return isRead && l.writeIn != nil || !isRead && l.readIn != nil }, yield)
	})
	return document.Nearest(name, slices.DeleteFunc(candidates, func(other string) bool {
		isTooShort := len(name) < 3 && !strings.EqualFold(name, other) // to be like one name more than another
		return other == "" || other == name || isTooShort || isSibling(name, other) || !isSure && (len(name) < 4 || !document.IsSlip(name, other))
	}))
}

// isSibling reports whether two names are meant to differ, as pose1 and pose2, or goal_x and goal_y, do.
func isSibling(a, b string) bool {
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
