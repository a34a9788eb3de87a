package edit

import (
	"io/fs"
	"slices"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// A Report is what is wrong with a file, its includes and its subtrees, and what they may use.
type Report struct {
	Problems []Problem        `json:"problems"`
	Nodes    []btxml.NodeInfo `json:"nodes"`
	Names    []Name           `json:"names"`

	noMain Problem // why the loader could not pick a main tree, if it has a Message
}

// A Problem is an error or a warning of the loader.
type Problem struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Element   int    `json:"element"`             // its place in that [File]
	Attribute string `json:"attribute,omitempty"` // if it is in one
	Message   string `json:"message"`
	IsWarning bool   `json:"isWarning,omitempty"`

	tree string // the ID of the one that it is in, if any
}

// A Name is something that the game or a file has declared.
type Name struct {
	// Kind is Variable, Sensor, Field, Value (of an enum), Event, Pool, Cooldown, Function (of the game's),
	// ScriptFunction or Tree.
	Kind string `json:"kind"`
	Name string `json:"name"`
	Type string `json:"type,omitempty"` // for a Tree, its file
}

// TreeKind is the Kind of a tree's [Name].
const TreeKind = "Tree"

// Check is [btxml.Lint] for an editor. folders are as for [btxml.Folders].
func Check(fsys fs.FS, name string, folders []string, models ...btxml.Source) Report {
	var r Report
	warnings, err := btxml.Lint(fsys, name, btxml.Folders(folders...), btxml.Models(models...))
	files := map[string]*File{}
	r.Problems = problemsOf(fsys, files, err)
	for _, w := range warnings {
		r.Problems = append(r.Problems, problemAt(fsys, files, document.Position{File: w.File, Line: w.Line, Column: w.Column}, w.Message, true))
	}

	registry, members := btxml.NewRegistry(), map[string][]string{}
	var vocabulary []document.Entry
	for _, source := range slices.Concat(models, []btxml.Source{{FS: fsys, Name: name}}) {
		doc, err := document.Read(source.FS, source.Name)
		if vocabulary = append(vocabulary, doc.Vocabulary...); err == nil && len(doc.Models) > 0 {
			registry.StandIns(source, func(string, []tree.Node) tree.Node { return tree.AlwaysFailure() })
		}
	}
	doc, _ := document.ReadWithSiblings(fsys, name, document.Search{Folders: folders, IsForAllTrees: true}) // Lint has the mistakes
	for _, t := range doc.Trees {
		r.Names = append(r.Names, Name{TreeKind, t.ID, t.Pos.File})
	}
	r.noMain = Problem{File: name, Line: 1, Message: whyNoMain(doc, name), IsWarning: true}
	r.addNames(vocabulary, members)
	r.Nodes = registry.Nodes()
	for _, n := range r.Nodes {
		for i, p := range n.Ports {
			if p.Choices == nil {
				n.Ports[i].Choices = members[p.Type]
			}
		}
	}
	return r
}

// AddCaller adds the report on a file that calls trees of this one. It has the last word on those
// trees, since a caller gives them their variables.
func (r *Report) AddCaller(caller Report) {
	isJudged, isReported := map[Name]bool{}, map[Problem]bool{}
	for _, n := range caller.Names {
		isJudged[n] = true
	}
	for _, p := range caller.Problems {
		isReported[p] = true
	}
	r.Problems = slices.DeleteFunc(r.Problems, func(p Problem) bool { return isReported[p] || isJudged[Name{TreeKind, p.tree, p.File}] })
	r.Problems = append(r.Problems, caller.Problems...)
}

func problemsOf(fsys fs.FS, files map[string]*File, err error) (problems []Problem) {
	var mistakes document.Errors
	mistakes.Merge(err)
	for _, m := range mistakes {
		problems = append(problems, problemAt(fsys, files, m.Pos, m.Msg, false))
	}
	return problems
}

func problemAt(fsys fs.FS, files map[string]*File, pos document.Position, message string, isWarning bool) Problem {
	p := Problem{File: pos.File, Line: pos.Line, Message: message, IsWarning: isWarning}
	if files[pos.File] == nil {
		data, _ := fs.ReadFile(fsys, pos.File) // if it cannot be read, that is the problem
		files[pos.File], _ = Parse(data)
	}
	if f := files[pos.File]; len(f.Elements) > 0 && pos.Line > 0 {
		offset := f.lines.offsetOf(pos.Line, pos.Column)
		p.Element = f.elementAt(offset)
		p.tree = f.treeOf(p.Element)
		for _, a := range f.markups[p.Element].Attrs {
			if a.Start <= offset && offset < a.End {
				p.Attribute = a.Name
			}
		}
	}
	return p
}

// addNames also notes the members of each enum. Of two entries with a name, the first counts.
func (r *Report) addNames(vocabulary []document.Entry, members map[string][]string) {
	var entries []document.Entry
	fields, isKnown := map[string][]document.Entry{}, map[[2]string]bool{}
	for _, e := range vocabulary {
		key := [2]string{e.Name, e.Value("name")}
		if key[1] != "" && !isKnown[key] {
			isKnown[key], entries = true, append(entries, e)
			fields[key[1]] = append(fields[key[1]], e.Children...)
		}
	}
	for _, e := range entries {
		name := e.Value("name")
		if e.Name != "Type" {
			r.Names = append(r.Names, Name{e.Name, name, e.Value("type")})
		}
		for _, value := range e.Children {
			if value.Name == "Value" {
				r.Names, members[name] = append(r.Names, Name{"Value", value.Value("name"), name}), append(members[name], value.Value("name"))
			}
		}
		for _, field := range fields[e.Value("type")] {
			if field.Name == "Field" && (e.Name == "Variable" || e.Name == "Sensor") && len(r.Names) < maxNames {
				r.Names = append(r.Names, Name{"Field", name + "." + script.SnakeCase(field.Value("name")), field.Value("type")})
			}
		}
	}
	for _, name := range script.FunctionNames() {
		r.Names = append(r.Names, Name{Kind: "ScriptFunction", Name: name})
	}
}

// maxNames bounds the fields, of which a model can declare far more than it has bytes.
const maxNames = 20_000
