package document

import (
	"cmp"
	"slices"
)

// A sibling is a file that gives a Document only the trees that are called. Its elements stay as
// written until then, so that a mistake in any other does no harm.
type sibling struct {
	broken error // why it cannot be read

	isVersion3 bool

	trees    map[string][]*tag
	models   map[modelKey][]*tag
	includes []string
	warnings map[*tag]Errors // the parser's, by the child of the root that they are in

	scope []*sibling // itself and all that it includes, once scopeOf has been asked
}

// sibling parses a file, once. That counts toward the limits of the Document.
func (s *search) sibling(name string) *sibling {
	if f := s.siblings[name]; f != nil {
		return f
	}
	f := &sibling{trees: map[string][]*tag{}, models: map[modelKey][]*tag{}, warnings: map[*tag]Errors{}}
	if s.siblings[name] = f; s.isFull() {
		return f
	}
	s.doc.Files = append(s.doc.Files, name)
	apart := reader{Game: s.Game} // takes what is wrong with the file as a whole
	data, err := s.load(name, true)
	if err != nil {
		f.broken = errorAt(Position{File: name}, "%v", withoutPath(err))
		return f
	}
	root, err := parse(name, data, &s.parts, apart.warnf)
	if f.broken = err; err != nil || root.name != "root" {
		return f
	}
	f.isVersion3 = apart.isVersion3(root)
	if f.broken = apart.errs.Err(); f.broken == nil {
		f.catalog(root, apart.doc.Warnings)
	}
	return f
}

// isFull reports whether the Document has no room for another file.
func (s *search) isFull() bool {
	s.isOutOfFiles = s.isOutOfFiles || len(s.doc.Files) == MaxFiles
	return s.isOutOfRoom()
}

// catalog notes the trees, includes and models under the root, and the warnings in each. The warnings
// must be in the order of their places.
func (f *sibling) catalog(root *tag, warnings Errors) {
	for _, t := range slices.Backward(root.children) {
		first := len(warnings)
		for first > 0 && comparePlaces(warnings[first-1].Pos, t.pos) > 0 {
			first--
		}
		if first < len(warnings) {
			warnings, f.warnings[t] = warnings[:first], warnings[first:]
		}
	}
	for _, t := range root.children {
		switch t.name {
		case treeTag:
			id := cmp.Or(t.value("ID"), DefaultID)
			f.trees[id] = append(f.trees[id], t)
		case "include":
			if name, problem := includedFile(t); problem == "" {
				f.includes = append(f.includes, name)
			}
		case "TreeNodesModel", "TreeNodeModel":
			for _, decl := range t.children {
				if kind := kindOf(decl.name); kind != Unstated {
					key := modelKey{decl.value("ID"), kind == SubTree}
					f.models[key] = append(f.models[key], decl)
				}
			}
		}
	}
}

// scopeOf returns a sibling and all that it includes, except the Document's own files.
func (s *search) scopeOf(home *sibling) []*sibling {
	if home.scope != nil {
		return home.scope
	}
	home.scope = []*sibling{home}
	isIn := map[*sibling]bool{home: true}
	for i := 0; i < len(home.scope) && s.spend(len(home.scope[i].includes)); i++ {
		for _, name := range home.scope[i].includes {
			if s.isOwnFile[name] {
				continue
			}
			if f := s.sibling(name); !isIn[f] {
				isIn[f], home.scope = true, append(home.scope, f)
			}
		}
	}
	return home.scope
}
