// Package document reads BehaviorTree.CPP XML files into plain data.
//
// It knows the format and nothing of which nodes exist. It accepts files as
// people save them, follows their includes, finds their subtrees, and returns everything in
// the spelling of version 4, with the position that each part came from.
package document

import "strconv"

// The limits on what [Read] accepts. Each is far above real use.
const (
	MaxBytes  = 16 << 20 // bytes in a file and its includes together
	MaxParts  = 500_000  // XML elements and attributes in them
	MaxFiles  = 1000     // files
	MaxDepth  = 500      // XML elements inside one another
	MaxAttrs  = 500      // attributes of one element
	MaxErrors = 1000     // mistakes reported; one further error says that there are more
)

// The limits on the siblings that [ReadWithSiblings] skims. A sibling that it goes on to parse also
// counts toward the limits above, as an include does.
const (
	MaxSearchedFiles = 10_000
	MaxSearchedBytes = 32 << 20
)

// A Document is a file together with all that it includes.
type Document struct {
	// Trees holds every tree in reading order. An included file's trees stand at the place of its first
	// include, and the trees from siblings come last. Their IDs are distinct.
	Trees []*Tree

	// Main is the first file's main_tree_to_execute, or "" if it has none.
	// Read reports a Main that is not among Trees.
	Main    string
	MainPos Position

	// Models holds the declarations of every TreeNodesModel in reading
	// order. Repeated declarations of a node are merged into the first.
	// Subtrees have IDs of their own: a subtree and a node may share one.
	Models []*Model

	// Files names every file that Read opened or tried to, the first file first.
	// A sibling that was only skimmed is not among them.
	Files []string

	// Nearby lists the trees in the skimmed siblings. It is empty unless a subtree had to be searched for.
	Nearby NearbyTrees

	// Vocabulary holds the entries of every Vocabulary element. After them comes an entry for the element
	// itself, so that even an empty Vocabulary shows.
	Vocabulary []Entry

	// Warnings are the harmless mistakes that Read has passed over.
	Warnings Errors
}

// An Entry is an element in a Vocabulary, such as a variable or a type.
type Entry struct {
	Name     string
	Pos      Position
	Attrs    []Attr
	Children []Entry
}

// Value returns an attribute's value, or "" if it is absent.
func (e Entry) Value(name string) string {
	a, _ := findAttr(e.Attrs, name)
	return a.Value
}

// A Tree is a BehaviorTree element.
type Tree struct {
	ID   string // [DefaultID] if the file gives none
	Pos  Position
	Root *Element // nil if the tree is empty, as editors save a new one; Read does not report that

	// Into says which variables get the payloads of events. Its Name is "" if there is none.
	Into Attr

	// IsFromSibling is set if the tree is neither in the first file nor in any of that file's includes.
	IsFromSibling bool
}

const treeTag = "BehaviorTree"

// DefaultID is the ID of a tree that is written without one.
const DefaultID = "BehaviorTree"

// An Element is a node of a tree. <Walk/> and <Action ID="Walk"/> differ
// only in Kind.
//
// The use of a subtree has the Name "SubTree" and the Kind [SubTree], keeps its
// ID attribute, which is never empty, and has no children.
type Element struct {
	Name string
	Kind Kind // Unstated in the short form
	Pos  Position

	// Attrs holds the attributes in written order, "name" and conditions such as "_skipIf" included. It
	// leaves out the ID that gave Name, and attributes that only editors read, such as "_description". Their
	// names are distinct.
	Attrs    []Attr
	Children []*Element

	IsVersion3  bool   // whether the element's file is in version 3 of the format
	IsRenamed   bool   // whether Name replaces a name from version 3, and so means a built-in node
	HasBareKeys bool   // whether it is a version 3 SubTree, whose keys need no braces
	SharesAll   bool   // whether it is such a SubTree with __shared_blackboard, and so has no private keys
	Check       *Check // set for a Precondition that was written as a BlackboardCheck
}

// A Check is what a BlackboardCheck compares.
type Check struct {
	Type string // Int, Double, Bool or String
	A, B Attr
}

// Attr returns the attribute with the given name, and whether there is one.
func (e *Element) Attr(name string) (Attr, bool) { return findAttr(e.Attrs, name) }

// calledID returns the ID of the tree that a SubTree calls, or "" for any other element.
func (e *Element) calledID() string {
	if e.Kind != SubTree {
		return ""
	}
	id, _ := e.Attr("ID")
	return id.Value
}

// walk calls f for e and for all the elements inside it. It does nothing if e is nil.
func (e *Element) walk(f func(*Element)) {
	if e != nil {
		f(e)
		for _, child := range e.Children {
			child.walk(f)
		}
	}
}

// An Attr is an attribute. Its value has entities resolved and "\n" for line
// ends, and is not trimmed.
type Attr struct {
	Name, Value string
	Pos         Position // of the name
	ValuePos    Position // of the first character after the opening quote

	written string // the value as the file has it, if that differs from Value
}

func findAttr(attrs []Attr, name string) (Attr, bool) {
	for _, a := range attrs {
		if a.Name == name {
			return a, true
		}
	}
	return Attr{}, false
}

// A Model declares a node, or the ports of a subtree.
type Model struct {
	Kind  Kind // never Unstated
	ID    string
	Pos   Position
	Ports []Port // with distinct names

	Description string
}

// A Port is one port of a [Model].
type Port struct {
	Name        string
	Direction   Direction
	Type        string // as written, usually a C++ type; "" if not given, and in version 3
	Default     string
	HasDefault  bool
	Required    bool // marked required="true"
	Description string
	Pos         Position
}

// Kind is the class of node that a file declares.
type Kind uint8

// The kinds of node.
const (
	Unstated Kind = iota
	Action
	Condition
	Control
	Decorator
	SubTree
)

var kindTags = [...]string{"", "Action", "Condition", "Control", "Decorator", "SubTree"}

// String returns the kind's XML tag, or "" for Unstated.
func (k Kind) String() string { return kindTags[k] }

// Direction says which way data passes through a port.
type Direction uint8

// The directions of a port.
const (
	Input Direction = iota
	Output
	InOut
)

// String returns the XML tag of a port with this direction.
func (d Direction) String() string {
	return [...]string{"input_port", "output_port", "inout_port"}[d]
}

// A Position is a place in a file. Lines and columns count from 1, columns in
// characters. A Line of 0 stands for the file as a whole.
type Position struct {
	File         string
	Line, Column int
}

// String returns "file:line:column", or "file" if there is no line.
func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	if p.Column == 0 { // as in a Go file
		return p.File + ":" + strconv.Itoa(p.Line)
	}
	return p.File + ":" + strconv.Itoa(p.Line) + ":" + strconv.Itoa(p.Column)
}
