package document

import (
	"cmp"
	"slices"
)

// A sibling is a file from which a Document takes only the trees that are called. Its elements stay raw
// tags until they are needed, so that a mistake in an unused tree does no harm.
type sibling struct {
	readError error // why the file cannot be read or parsed, or nil

	isVersion3 bool

	trees    map[string][]*tag
	models   map[modelKey][]*tag
	includes []string
	warnings map[*tag]Errors // the parser's warnings, by the child of the root that each is in

	withIncludes []*sibling // the result of search.withIncludes, once that has been called
}

// parseSibling returns the named file as a sibling. The first call parses the file, and counts it toward
// the limits of the Document.
func (s *search) parseSibling(name string) *sibling {
	if f := s.siblings[name]; f != nil {
		return f
	}
	f := &sibling{trees: map[string][]*tag{}, models: map[modelKey][]*tag{}, warnings: map[*tag]Errors{}}
	if s.siblings[name] = f; s.isFull() {
		return f
	}
	s.doc.Files = append(s.doc.Files, name)
	scratch := reader{Game: s.Game} // keeps the sibling's errors and warnings out of the Document
	data, err := s.readBytes(name, true)
	if err != nil {
		f.readError = errorAt(Position{File: name}, "%v", withoutPath(err))
		return f
	}
	root, err := parse(name, data, &s.parts, scratch.warnf)
	if f.readError = err; err != nil || root.name != "root" {
		return f
	}
	f.isVersion3 = scratch.isVersion3(root)
	if f.readError = scratch.errs.Err(); f.readError == nil {
		f.catalog(root, scratch.doc.Warnings)
	}
	return f
}

// isFull reports whether the Document has no room for another file.
func (s *search) isFull() bool {
	s.isOutOfFiles = s.isOutOfFiles || len(s.doc.Files) == MaxFiles
	return s.isOutOfRoom()
}

// catalog records the trees, includes and models under the root, and the warnings inside each. The
// warnings must be sorted by position.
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

// withIncludes returns a sibling and all that it includes, except the Document's own files.
func (s *search) withIncludes(home *sibling) []*sibling {
	if home.withIncludes != nil {
		return home.withIncludes
	}
	home.withIncludes = []*sibling{home}
	isIn := map[*sibling]bool{home: true}
	for i := 0; i < len(home.withIncludes) && s.spend(len(home.withIncludes[i].includes)); i++ {
		for _, name := range home.withIncludes[i].includes {
			if s.isOwnFile[name] {
				continue
			}
			if f := s.parseSibling(name); !isIn[f] {
				isIn[f], home.withIncludes = true, append(home.withIncludes, f)
			}
		}
	}
	return home.withIncludes
}
