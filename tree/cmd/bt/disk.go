package main

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree/btxml"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// A disk translates between paths as they are typed and names in a file
// system. That file system is the whole volume, so that an include can reach
// "../sibling.xml". The zero value is ready to use.
type disk struct {
	typed map[string]string // the typed path of each folder, by name; both end in a separator or are empty

	volumes map[string]fs.FS // by root; one for each, so that the files of a folder share its index of trees
}

// locate returns the file system that holds the file, and its name there.
func (d *disk) locate(file string) (fs.FS, string) {
	typed, base := filepath.Split(file)
	dir := resolve(typed)
	root := filepath.VolumeName(dir) + string(filepath.Separator)
	name := filepath.ToSlash(strings.TrimPrefix(dir, root))
	d.remember(name, typed)
	if d.volumes == nil {
		d.volumes = map[string]fs.FS{}
	}
	if d.volumes[root] == nil {
		d.volumes[root] = document.Unchanging(os.DirFS(root))
	}
	return d.volumes[root], path.Join(name, base)
}

// source is locate for package btxml.
func (d *disk) source(file string) btxml.Source {
	fsys, name := d.locate(file)
	return btxml.Source{FS: fsys, Name: name}
}

// fromFile returns typed folders as paths from a file, as the loader takes them.
func (d *disk) fromFile(file string, folders []string) (relative []string) {
	dir, _ := filepath.Split(file)
	for _, folder := range folders {
		d.locate(filepath.Clean(folder) + string(filepath.Separator)) // so that messages name its files as typed
		relative = append(relative, between(dir, folder))
	}
	return relative
}

// between returns the path from one folder to another. On another drive that is absolute.
func between(from, to string) string {
	path, err := filepath.Rel(resolve(from), resolve(to))
	if err != nil {
		return resolve(to)
	}
	return path
}

// resolve returns a folder's absolute path without links, in which ".." means
// what it means to the shell's other commands.
func resolve(dir string) string {
	if cwd, err := os.Getwd(); err == nil && !filepath.IsAbs(dir) && filepath.VolumeName(dir) == "" {
		dir = cwd + string(filepath.Separator) + dir
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		return resolved
	}
	return filepath.Clean(dir) // reading the file reports what is wrong
}

// remember notes how to write a folder and those above it.
func (d *disk) remember(name, typed string) {
	if d.typed == nil {
		d.typed = map[string]string{}
	}
	for ; name != "" && name != "." && name != "/"; name = path.Dir(name) {
		if known, ok := d.typed[name+"/"]; !ok || len(typed) < len(known) {
			d.typed[name+"/"] = typed
		}
		typed = above(typed)
	}
}

// above returns the path of the folder above dir, in the same manner.
func above(dir string) string {
	const separator = string(filepath.Separator)
	up := filepath.Join(dir, "..")
	if resolve(up) != filepath.Dir(resolve(dir)) {
		return dir + ".." + separator // dir is a link
	}
	return strings.TrimPrefix(strings.TrimSuffix(up, separator)+separator, "."+separator)
}

// asTyped returns the mistakes in err with files named as they would be typed.
func (d *disk) asTyped(err error) error {
	// A message names a file after a space. The deepest folder wins.
	var pairs []string
	for _, name := range slices.SortedFunc(maps.Keys(d.typed), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		pairs = append(pairs, " "+name, " "+d.typed[name])
	}
	rename := strings.NewReplacer(pairs...)

	var mistakes document.Errors
	mistakes.Merge(err)
	for i, original := range mistakes {
		m := *original
		m.Msg, mistakes[i] = rename.Replace(m.Msg), &m
		if file := rename.Replace(" " + m.Pos.File)[1:]; d.holds(m.Pos.File) {
			m.Pos.File = file
		} else if file != "" {
			m.Pos.File = string(filepath.Separator) + file
		}
	}
	return mistakes.Err()
}

// typedName returns the name of a file in a remembered folder as it would be typed.
func (d *disk) typedName(name string) string {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if typed, ok := d.typed[dir+"/"]; ok {
			return typed + name[len(dir)+1:]
		}
	}
	return string(filepath.Separator) + name
}

// holds reports whether a name lies in a remembered folder.
func (d *disk) holds(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	_, ok := d.typed[top+"/"]
	return ok
}
