package document

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// Read reads the named file and all that it includes, each file once.
//
// The error, if any, is an [Errors]. The Document is never nil: after an error
// it holds what could be read, and its Files are complete. A file whose XML is
// broken gives one error and nothing else.
func Read(fsys fs.FS, name string) (*Document, error) {
	return ReadFor(fsys, name, Game{})
}

// A Game tells the reader which nodes exist, where that decides how a file is read. The zero value has
// no nodes.
type Game struct {
	// IsNode reports whether there is a node of that name. In version 3, any other leaf may name a tree.
	IsNode func(name string) bool

	// IsOwnNode reports whether the game has registered a node of that name. If so, using the name is no
	// sign that a file is in version 4, even if version 4 added a node of the same name.
	IsOwnNode func(name string) bool
}

func (g Game) isNode(name string) bool    { return g.IsNode != nil && g.IsNode(name) }
func (g Game) isOwnNode(name string) bool { return g.IsOwnNode != nil && g.IsOwnNode(name) }

// ReadFor is like [Read], for a game that has nodes of its own.
func ReadFor(fsys fs.FS, name string, game Game) (*Document, error) {
	r := readIncludes(fsys, name, game)
	return &r.doc, r.errs.Err()
}

func readIncludes(fsys fs.FS, name string, game Game) *reader {
	r := &reader{
		Game:   game,
		fsys:   fsys,
		trees:  map[string]*Tree{},
		models: map[modelKey]*Model{},
		ports:  map[portKey]bool{},
	}
	if name = path.Clean(name); fsys == nil {
		r.incomplete = true
		r.errorf(Position{File: name}, "the file system is nil")
		return r
	}
	r.readFile(name, Position{File: name}, "the file")
	r.checkMain()
	return r
}

// A reader gathers a Document from its files.
type reader struct {
	Game
	fsys fs.FS
	doc  Document
	errs Errors

	speller Speller

	trees  map[string]*Tree
	models map[modelKey]*Model
	ports  map[portKey]bool

	includeChain []string // the chain of includes that leads to the current file
	bytes, parts int      // read so far; parts are elements and attributes
	incomplete   bool     // some file could not be read
}

func (r *reader) errorf(pos Position, format string, args ...any) {
	switch {
	case len(r.errs) < MaxErrors:
		r.errs.Addf(pos, format, args...)
	case len(r.errs) == MaxErrors:
		r.errs.Addf(pos, "more than %d mistakes; the rest are left out", MaxErrors)
	}
}

func (r *reader) warnf(pos Position, format string, args ...any) {
	if len(r.doc.Warnings) < MaxErrors {
		r.doc.Warnings.Addf(pos, format, args...)
	}
}

// suggest is [Suggest], within the reader's bound on such work.
func (r *reader) suggest(name string, known []string) string {
	return Suggest(name, r.speller.Candidates(slices.Values(known)))
}

// readFile reads a file and its includes. If the file cannot be opened, the error is placed at from, and
// calls the file what.
func (r *reader) readFile(name string, from Position, what string) {
	r.doc.Files = append(r.doc.Files, name)
	data, err := r.readBytes(name, len(r.includeChain) > 0)
	if err != nil {
		r.incomplete = true
		r.errorf(from, "cannot read %s: %w%s", what, withoutPath(err), r.suggestFile(name, err))
		return
	}
	root, err := parse(name, data, &r.parts, r.warnf)
	if broken := (*Error)(nil); errors.As(err, &broken) {
		r.incomplete = true
		r.errorf(broken.Pos, "%s", broken.Msg)
		return
	}
	r.includeChain = append(r.includeChain, name)
	r.readRoot(root)
	r.includeChain = r.includeChain[:len(r.includeChain)-1]
}

// readBytes returns the contents of a file, and counts them toward MaxBytes. Only the first file may be
// a pipe, since opening a pipe can block for ever: for all others, set mustBeRegular.
func (r *reader) readBytes(name string, mustBeRegular bool) ([]byte, error) {
	if !fs.ValidPath(name) {
		return nil, fmt.Errorf("%w: give a path inside the file system, without a leading / or ../", fs.ErrInvalid)
	}
	if info, err := fs.Stat(r.fsys, name); err == nil {
		if info.IsDir() {
			return nil, errors.New("it is a folder; name a file in it")
		}
		if mustBeRegular && !info.Mode().IsRegular() {
			return nil, errors.New("it is not a regular file")
		}
	}
	data, err := ReadAtMost(r.fsys, name, MaxBytes-r.bytes+1)
	if r.bytes += len(data); r.bytes > MaxBytes {
		return nil, fmt.Errorf("more than %d MiB in a file and its includes; load fewer trees at once", MaxBytes>>20)
	}
	return data, err
}

// ReadAtMost returns the contents of a file, cut off after a number of bytes.
func ReadAtMost(fsys fs.FS, name string, bytes int) ([]byte, error) {
	f, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return io.ReadAll(io.LimitReader(f, int64(bytes)))
}

// withoutPath strips the operation and the path from an [fs.PathError], for a message that names the
// file itself.
func withoutPath(err error) error {
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) {
		return pathErr.Err
	}
	return err
}

// suggestFile suggests a file in the same folder whose name is like that of a missing file, or returns
// "".
func (r *reader) suggestFile(name string, err error) string {
	if !errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	entries, _ := fs.ReadDir(r.fsys, path.Dir(name))
	var names []string
	for _, e := range entries {
		if e.Name() != path.Base(name) {
			names = append(names, e.Name())
		}
	}
	return r.suggest(path.Base(name), names)
}

func (r *reader) readRoot(root *tag) {
	if root.name != "root" {
		r.incomplete = true
		r.errorf(root.pos, `the outermost element is <%s>; a tree file has <root BTCPP_format="4">`, root.name)
		return
	}
	if a, ok := findAttr(root.attrs, "main_tree_to_execute"); ok && len(r.includeChain) == 1 {
		r.doc.Main, r.doc.MainPos = strings.TrimSpace(a.Value), a.ValuePos
	}
	r.warnOfMisspelt(root, "BTCPP_format", "main_tree_to_execute")
	isVersion3 := r.isVersion3(root)
	for _, t := range root.children {
		switch t.name {
		case treeTag:
			r.readTree(t, isVersion3)
		case "include":
			r.readInclude(t)
		case "TreeNodesModel", "TreeNodeModel":
			r.readModels(t, isVersion3)
		case "Vocabulary":
			r.doc.Vocabulary = append(append(r.doc.Vocabulary, entriesOf(t)...), Entry{Name: t.name, Pos: t.pos})
		default:
			if r.skipUnknownElement(t, "BehaviorTree", "include", "TreeNodesModel"); t.has(looksLikeTreeNode) {
				r.warnf(t.pos, "<%s> is outside every tree, and is ignored; move it into a <BehaviorTree>, or remove it", t.name)
			}
		}
	}
}

// looksLikeTreeNode reports whether t is named like a common node. That tells a misplaced branch from an
// editor's data.
func looksLikeTreeNode(t *tag) bool {
	return t.name == "SubTree" || strings.HasSuffix(t.name, "Sequence") || strings.HasSuffix(t.name, "Fallback")
}

// warnOfMisspelt warns of each unknown attribute of t whose name is close to a known one.
func (r *reader) warnOfMisspelt(t *tag, known ...string) {
	for _, a := range t.attrs {
		if slices.Contains(known, a.Name) {
			continue
		}
		if hint := r.suggest(a.Name, known); hint != "" {
			r.warnf(a.Pos, "the attribute %s is ignored%s", a.Name, hint)
		}
	}
}

// skipUnknownElement ignores an element, which some editor may have added. It reports an error if the
// name looks like a misspelling of a known one.
func (r *reader) skipUnknownElement(t *tag, known ...string) {
	if hint := r.suggest(t.name, known); hint != "" {
		r.errorf(t.pos, "unknown element <%s>%s", t.name, hint)
	}
}

// includedFile returns the name of the file that an include asks for, or what is wrong with its path.
func includedFile(t *tag) (name, problem string) {
	written := t.value("path")
	slashed := strings.ReplaceAll(written, `\`, "/")
	name = path.Join(path.Dir(t.pos.File), slashed)
	switch {
	case written == "":
		problem = `<include> names no file; add path="file.xml"`
	case t.value("ros_pkg") != "":
		problem = "ros_pkg is not supported; give a path relative to this file"
	case isAbsolute(slashed):
		problem = fmt.Sprintf("the include %q is absolute; give a path relative to this file", written)
	case !fs.ValidPath(name):
		problem = fmt.Sprintf("the include %q leaves the file system that trees are loaded from; move the file in, or load from a folder that holds both", written)
	}
	return name, problem
}

func (r *reader) readInclude(t *tag) {
	name, problem := includedFile(t)
	switch {
	case problem != "":
	case slices.Contains(r.includeChain, name):
		cycle := strings.Join(r.includeChain[slices.Index(r.includeChain, name):], " includes ")
		problem = fmt.Sprintf("include cycle: %s includes %s; remove one of the includes", cycle, name)
	case slices.Contains(r.doc.Files, name):
		return
	case r.bytes > MaxBytes || r.parts > MaxParts:
		return // already reported
	case len(r.doc.Files) == MaxFiles:
		problem = fmt.Sprintf("more than %d files; load fewer trees at once", MaxFiles)
	default:
		r.readFile(name, t.pos, fmt.Sprintf("the include %q", t.value("path")))
		return
	}
	r.incomplete = true
	r.errorf(t.pos, "%s", problem)
}

// isAbsolute reports whether a path begins with a slash or a drive.
func isAbsolute(name string) bool {
	return path.IsAbs(name) || len(name) > 1 && name[1] == ':'
}

func (r *reader) checkMain() {
	if r.doc.Main == "" || r.trees[r.doc.Main] != nil || r.incomplete {
		return
	}
	var ids []string
	for _, t := range r.doc.Trees {
		ids = append(ids, t.ID)
	}
	hint := r.suggest(r.doc.Main, ids)
	if hint == "" {
		hint = "; give the ID of a <BehaviorTree>"
	}
	r.errorf(r.doc.MainPos, "main_tree_to_execute names the unknown tree %q%s", r.doc.Main, hint)
}
