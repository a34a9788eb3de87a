package tree

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// A Source is where a node was written.
type Source struct {
	// File is the path of a Go file, or the name under which a tree file was loaded.
	File string
	Line int

	// The rest is zero for a node that was written in Go. Column counts characters, from 1.
	Column     int
	Element    string
	Attributes []Attribute // in written order
}

// An Attribute is one of an element of a tree file.
type Attribute struct{ Name, Value string }

// String returns "file:line", or "" for the zero Source.
func (s Source) String() string {
	if s.File == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d", s.File, s.Line)
}

// Source returns where the node was written: its element, or the call of its constructor. It is zero
// for a node that nobody wrote, such as the one that holds the SkipIf of another.
func (n NodeRef) Source() Source {
	if source := n.code().source; source != nil {
		return source()
	}
	return Source{}
}

var packagePath = reflect.TypeFor[Node]().PkgPath()

// Functions returns the names of the Go functions that its [NodeRef.Params] call "func", or that are
// its conditions, in order. A function literal, or one of this package, has the name "func".
func (n NodeRef) Functions() (names []string) {
	for f := n.code().functions; f != nil; f = f.earlier {
		full := runtime.FuncForPC(f.code).Name()
		name := strings.TrimSuffix(strings.TrimSuffix(full, "-fm"), "[...]") // which mark a method value, and a generic
		name = name[strings.LastIndexByte(name, '.')+1:]
		if rest := strings.TrimRight(name, "0123456789"); rest == "" || rest == "func" || strings.HasPrefix(full, packagePath+".") {
			name = "func"
		}
		names = slices.Insert(names, 0, name)
	}
	return names
}

// noteFunction keeps the code of f, which is a function, for Functions.
func noteFunction[F any](s *spec, f F) {
	s.functions = &functionList{reflect.ValueOf(f).Pointer(), s.functions}
}

// A functionList is linked, since most nodes have none, and a slice would take three words of each.
type functionList struct {
	code    uintptr
	earlier *functionList
}

func (list *functionList) followedBy(later *functionList) *functionList {
	if later == nil {
		return list
	}
	return &functionList{later.code, list.followedBy(later.earlier)}
}

// callerSource returns the source of the call into this package that is under way. Looking that up
// is slow and seldom needed, so it waits until it is asked for.
func callerSource() func() Source {
	var stack callStack
	stack.depth = runtime.Callers(3, stack.calls[:])
	source, isKnown := sourcesByStack.Load(stack)
	if !isKnown {
		source, _ = sourcesByStack.LoadOrStore(stack, stack.source)
	}
	return source.(func() Source)
}

type callStack struct {
	calls [7]uintptr // enough for the deepest constructor
	depth int
}

// sourcesByStack lets the nodes that one place in the code makes share their func() Source.
var sourcesByStack sync.Map

func (stack callStack) source() Source {
	frames := runtime.CallersFrames(stack.calls[:stack.depth])
	for {
		frame, more := frames.Next()
		switch inside, isOurs := strings.CutPrefix(frame.Function, packagePath); {
		case !isOurs || !strings.HasPrefix(inside, ".") && !strings.HasPrefix(inside, "/btxml."):
			return Source{File: frame.File, Line: frame.Line}
		case !more || inside[0] == '/':
			return Source{}
		}
	}
}

func (n *Node) setSource(source func() Source) {
	*n = n.editUnderGuards(func(s *spec) {
		if !s.isElement { // or else the element has only passed on its child
			s.source, s.isElement = source, true
		}
	})
}

func (c *PriorityCase) setSource(source func() Source) { c.node.setSource(source) }
func (c *Choice) setSource(source func() Source)       { c.node.setSource(source) }
func (s *MachineState) setSource(source func() Source) { s.source = source }
