package btxml

import (
	"cmp"
	"time"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// Func registers f under a name, for the call port of a Service or a StaggeredService. A function that
// takes elapsed, the time since its last call, can be called only by a StaggeredService.
func Func[F func(*tree.Context) | func(c *tree.Context, elapsed time.Duration)](r *Registry, name string, f F) {
	var registered serviceFunc
	registered.plain, _ = any(f).(func(*tree.Context))
	registered.timed, _ = any(f).(func(*tree.Context, time.Duration))
	if _, taken := r.funcs[name]; r.require(!isBlank(name), "a function has no name") &&
		r.require(f != nil, "function %q is nil", name) && r.require(!taken, "function %q is registered twice", name) {
		r.funcs[name] = registered
	}
}

// A serviceFunc is a function that Func has registered. At most one of its fields is set.
type serviceFunc struct {
	plain func(*tree.Context)
	timed func(*tree.Context, time.Duration)
}

func defineService(name string, build func(*expandedNode) tree.Node, more ...port) *nodeDefinition {
	def := decorator(name, build, append([]port{
		durationPort("interval_msec", "The time between calls; 0 is every tick."),
		optional(untyped(statementForm, "code", "A script to run while the child does.")),
		optional(setting[string]("call", "", "A function of the game's to call, before any script.")),
	}, more...)...)
	def.resolve = func(l *loader, elem *resolvedElement) {
		if elem.arg("code") == nil && elem.arg("call") == nil && !elem.faulty {
			l.reportFault(elem, elem.Pos, `%s needs the port "code" or "call"; add code="..."`, name)
		}
	}
	return def
}

var elapsedPort = port{name: "elapsed", direction: document.Output, typ: durationType, doc: "A variable that gets the time since the last call, before this one."}

func buildService(x *expandedNode) tree.Node {
	f := x.calledFunc()
	if f.timed != nil {
		return x.reject(x.arg("call"), "%q takes the time since its last call, which a Service does not know; use a StaggeredService", x.settingText("call"))
	}
	return tree.Service(cmp.Or(x.settingText("call"), "Service"), x.duration("interval_msec"), callBoth(f.plain, x.values["code"].do), x.childNode())
}

func buildStaggeredService(x *expandedNode) tree.Node {
	var since Out[time.Duration]
	since.connect(x.values["elapsed"])
	f := x.calledFunc()
	rest := callBoth(f.plain, x.values["code"].do)
	return tree.StaggeredService(x.settingText("call"), x.duration("interval_msec"), func(c *tree.Context, elapsed time.Duration) {
		if since.Set(c, elapsed); f.timed != nil {
			f.timed(c, elapsed)
		}
		rest(c)
	}, x.childNode())
}

// calledFunc returns the function that the call port of x names, or the zero serviceFunc.
func (x *expandedNode) calledFunc() serviceFunc {
	none := func(string) (f serviceFunc) { return f }
	if name := x.settingText("call"); name != "" {
		return nameTable[serviceFunc]{"function", "register it with btxml.Func", x.registry.funcs, none}.findFor(x, x.arg("call"), name)
	}
	return none("")
}

// callBoth returns a function that calls first and then second. Either may be nil.
func callBoth(first, second func(*tree.Context)) func(*tree.Context) {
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
