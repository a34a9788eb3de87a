package btxml

import (
	"cmp"
	"time"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// Func makes name mean f in the call port of a Service or a StaggeredService. Only
// the second can tell f the time since its last call.
func Func[F func(*tree.Context) | func(c *tree.Context, elapsed time.Duration)](r *Registry, name string, f F) {
	var registered serviceFunc
	registered.plain, _ = any(f).(func(*tree.Context))
	registered.timed, _ = any(f).(func(*tree.Context, time.Duration))
	if _, taken := r.funcs[name]; r.require(!isBlank(name), "a function has no name") &&
		r.require(f != nil, "function %q is nil", name) && r.require(!taken, "function %q is registered twice", name) {
		r.funcs[name] = registered
	}
}

// A serviceFunc is a function of the game's in one of two forms, or none.
type serviceFunc struct {
	plain func(*tree.Context)
	timed func(*tree.Context, time.Duration)
}

func serviceKind(name string, build func(*site) tree.Node, more ...port) *kind {
	k := decorator(name, build, append([]port{
		msec("interval_msec", "The time between calls; 0 is every tick."),
		optional(untyped(statementForm, "code", "A script to run while the child does.")),
		optional(setting[string]("call", "", "A function of the game's to call, before any script.")),
	}, more...)...)
	k.resolve = func(l *loader, st *step) {
		if st.arg("code") == nil && st.arg("call") == nil && !st.faulty {
			l.fault(st, st.Pos, `%s needs the port "code" or "call"; add code="..."`, name)
		}
	}
	return k
}

var elapsedPort = port{name: "elapsed", direction: document.Output, typ: durationType, doc: "A variable that gets the time since the last call, before this one."}

func buildService(s *site) tree.Node {
	f := s.called()
	if f.timed != nil {
		return s.reject(s.arg("call"), "%q takes the time since its last call, which a Service does not know; use a StaggeredService", s.word("call"))
	}
	return tree.Service(cmp.Or(s.word("call"), "Service"), s.duration("interval_msec"), both(f.plain, s.values["code"].do), s.child())
}

func buildStaggeredService(s *site) tree.Node {
	var since Out[time.Duration]
	since.connect(s.values["elapsed"])
	f := s.called()
	rest := both(f.plain, s.values["code"].do)
	return tree.StaggeredService(s.word("call"), s.duration("interval_msec"), func(c *tree.Context, elapsed time.Duration) {
		if since.Set(c, elapsed); f.timed != nil {
			f.timed(c, elapsed)
		}
		rest(c)
	}, s.child())
}

// called returns the function that the site's call port names, if any.
func (s *site) called() serviceFunc {
	none := func(string) (f serviceFunc) { return f }
	if name := s.word("call"); name != "" {
		return nameTable[serviceFunc]{"function", "register it with btxml.Func", s.registry.funcs, none}.findFor(s, s.arg("call"), name)
	}
	return none("")
}

// both returns a function that calls those of two that are not nil.
func both(first, second func(*tree.Context)) func(*tree.Context) {
	switch {
	case first == nil && second == nil:
		return func(*tree.Context) {}
	case first == nil:
		return second
	case second == nil:
		return first
	}
	return func(c *tree.Context) {
		first(c)
		second(c)
	}
}
