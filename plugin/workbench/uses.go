package workbench

import (
	"path"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree/btxml/edit"
)

// Which files of a listing use which, by an include or by a call of a tree. This goes by the summaries,
// and so reads nothing. It may name a file more than the loader needs, but none less.

// withIncludes returns a file of a listing, and all that it includes.
func withIncludes(files []fileSummary, name string) []string {
	return reachable(name, func(name string) []string { return summaryOf(files, name).includes })
}

// withSubtrees is like withIncludes, and adds the siblings that define a tree which is called. folders are
// the further ones.
func withSubtrees(files []fileSummary, top string, folders []string) []string {
	isOwn := treesIn(files, withIncludes(files, top))
	var definers map[string][]string
	return reachable(top, func(name string) []string {
		file := summaryOf(files, name)
		used := slices.Clone(file.includes)
		for _, id := range file.calls {
			if isOwn[id] {
				continue
			}
			if definers == nil {
				definers = definersOf(files)
			}
			for _, other := range definers[id] {
				if isSibling(other, name, folders) || isSibling(other, top, nil) {
					used = append(used, other)
				}
			}
		}
		return used
	})
}

// reachable returns a name, and all that next leads to from there.
func reachable(start string, next func(string) []string) []string {
	names, isIn := []string{start}, map[string]bool{start: true}
	for i := 0; i < len(names); i++ {
		for _, name := range next(names[i]) {
			if !isIn[name] {
				isIn[name], names = true, append(names, name)
			}
		}
	}
	return names
}

func treesIn(files []fileSummary, names []string) map[string]bool {
	ids := map[string]bool{}
	for _, name := range names {
		for _, id := range summaryOf(files, name).Trees {
			ids[id] = true
		}
	}
	return ids
}

// definersOf returns the files that define each tree.
func definersOf(files []fileSummary) map[string][]string {
	definers := map[string][]string{}
	for _, file := range files {
		for _, id := range file.Trees {
			definers[id] = append(definers[id], file.Name)
		}
	}
	return definers
}

// isSibling reports whether the loader looks in a file for the trees that a caller lacks.
func isSibling(name, caller string, folders []string) bool {
	return name != caller && edit.IsSearched(name) && (path.Dir(name) == path.Dir(caller) || slices.Contains(folders, path.Dir(name)))
}

// topIncluder returns a file that includes the named one and is not included itself, or else that one.
func topIncluder(files []fileSummary, name string) string {
	return climb(files, name, func(user fileSummary, name string) bool { return slices.Contains(user.includes, name) })
}

// topUser is like topIncluder, but also goes up to a file that calls a tree of another.
func topUser(files []fileSummary, name string, folders []string) string {
	return climb(files, name, func(user fileSummary, name string) bool {
		trees := summaryOf(files, name).Trees
		isSought := func(id string) bool {
			return slices.Contains(trees, id) && !treesIn(files, withIncludes(files, topIncluder(files, user.Name)))[id]
		}
		return slices.Contains(user.includes, name) || slices.ContainsFunc(user.calls, isSought) && isSibling(name, user.Name, folders)
	})
}

// climb goes from a file to one that uses it, for as long as there is a new one that is no backup copy.
func climb(files []fileSummary, name string, uses func(user fileSummary, name string) bool) string {
	passed := map[string]bool{}
	for {
		passed[name] = true
		i := slices.IndexFunc(files, func(s fileSummary) bool { return !passed[s.Name] && uses(s, name) && edit.IsSearched(s.Name) })
		if i < 0 {
			return name
		}
		name = files[i].Name
	}
}

// fromFile returns folders of the listing as paths from a file, as the loader takes them.
func fromFile(name string, folders []string) (relative []string) {
	for _, folder := range folders {
		relative = append(relative, path.Join(strings.Repeat("../", strings.Count(name, "/")), folder))
	}
	return relative
}
