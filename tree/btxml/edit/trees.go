package edit

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// Changes to which trees a file has, and to which of them is the main one.

const treeTag, mainAttribute = "BehaviorTree", "main_tree_to_execute"

// trees returns the elements of the file's trees.
func (f *File) trees() []int {
	return slices.DeleteFunc(f.childrenOf(0), func(i int) bool { return f.Elements[i].Name != treeTag })
}

func (f *File) treeIDs() (ids []string) {
	for _, tree := range f.trees() {
		ids = append(ids, f.treeOf(tree))
	}
	return ids
}

// impliedMain returns the ID of the tree that the loader picks since no other calls it. It returns "" if
// the file names its main tree, or has several such trees or none.
func (f *File) impliedMain() string {
	if len(f.Elements) == 0 || f.markups[0].Value(mainAttribute) != "" {
		return ""
	}
	isCalled, isFilled := map[string]bool{}, map[string]bool{}
	for i, e := range f.Elements {
		if e.Parent > 0 && !e.IsOff && f.Elements[e.Parent].Parent == 0 {
			isFilled[f.treeOf(i)] = true
		}
		if e.Name == "SubTree" && !e.IsOff {
			isCalled[f.markups[i].Value("ID")] = true
		}
	}
	tops := slices.DeleteFunc(f.treeIDs(), func(id string) bool { return isCalled[id] || !isFilled[id] && len(isFilled) > 0 })
	if len(tops) != 1 {
		return ""
	}
	return tops[0]
}

// withMain returns the file with main_tree_to_execute, if it needs that for a tree to stay the main one.
func (f *File) withMain(id string) (*File, error) {
	if !slices.Contains(f.treeIDs(), id) || f.markups[0].Value(mainAttribute) != "" || f.impliedMain() == id || f.hasPorts(id) {
		return f, nil
	}
	named, _, err := f.apply(Change{Do: "set", Name: mainAttribute, Value: id})
	return named, err
}

// hasPorts reports whether the file's model gives a tree ports. Such a tree is for other files to call.
func (f *File) hasPorts(id string) bool {
	declaresPorts := func(m *document.Markup) bool {
		return m.Name == "SubTree" && m.Value("ID") == id && len(m.Children) > 0
	}
	return slices.ContainsFunc(f.markups[0].Children, func(m *document.Markup) bool {
		return m.Name != treeTag && slices.ContainsFunc(m.Children, declaresPorts)
	})
}

// addingTree puts an empty tree after the file's includes and trees.
func (f *File) addingTree(id string, taken []string) (splice, error) {
	place := 0
	for i, child := range f.childrenOf(0) {
		if name := f.Elements[child].Name; name == treeTag || name == "include" {
			place = i + 1
		}
	}
	b, err := f.blockOf(Node{Name: treeTag, Attributes: []Attribute{{"ID", id}}})
	return f.insertion(0, place, b), cmp.Or(f.checkTreeID(id, taken), err)
}

// extracting puts the new tree after the one that the element is in. It shares all variables, as the branch did.
func (f *File) extracting(element int, id string, taken []string) ([]splice, error) {
	m, tree := f.markups[element], f.topOf(element)
	call := Node{Name: "SubTree", Attributes: []Attribute{{"ID", id}, {"_autoremap", "true"}}}
	if f.isVersion3 { // with _autoremap, the file would be read as version 4
		call = Node{Name: "SubTreePlus", Attributes: []Attribute{{"ID", id}, {"__autoremap", "true"}}}
	}
	use, err := f.blockOf(call)
	if err = cmp.Or(f.checkTreeID(id, taken), f.checkPrivateVariables(element), err); err != nil {
		return nil, err
	}
	start, _, _ := f.startTag(Node{Name: treeTag, Attributes: call.Attributes[:1]})
	text := start + ">\n" + f.indentUnit() + blockIn(f.lines, m.Start, m.End, m).at(f.indentUnit(), "\n") + "\n</BehaviorTree>"
	written, _, err := document.ReadMarkup(text)
	if err != nil {
		return nil, err
	}
	addition := f.insertion(0, slices.Index(f.childrenOf(0), tree)+1, blockIn(linesOf(text), 0, len(text), written))
	addition.hasResult = false
	return []splice{{start: m.Start, end: m.End, text: use.text, hasResult: true}, addition}, nil
}

// privateName finds a word that begins with an underscore, and is neither a field nor the main tree's @_k.
var privateName = regexp.MustCompile(`(?:^|[^\pL\pN_@.]|\.\.)(_[\pL\pN_]*)`)

// checkPrivateVariables refuses a branch that shares a variable such as _count with the rest of its tree.
// No call can pass that on: _autoremap leaves it out, and an attribute with its name is no remapping.
func (f *File) checkPrivateVariables(branch int) error {
	tree := f.topOf(branch)
	branchEnd, treeEnd := f.endOf(branch), f.endOf(tree)
	outside := privateNamesIn(slices.Concat(f.Elements[tree:branch], f.Elements[branchEnd:treeEnd]))
	for _, name := range privateNamesIn(f.Elements[branch:branchEnd]) {
		if _, isShared := slices.BinarySearch(outside, name); isShared {
			return fmt.Errorf("the branch shares %.60s with the rest of its tree, and a subtree would get one of its own; first give it a name without the _", name)
		}
	}
	return nil
}

// privateNamesIn returns the names in order.
func privateNamesIn(elements []Element) (names []string) {
	for _, e := range elements {
		for _, a := range e.Attributes {
			if slices.Contains([]string{"name", "ID", "_id", "_description"}, a.Name) {
				continue
			}
			for _, match := range privateName.FindAllStringSubmatch(a.Value, -1) {
				names = append(names, match[1])
			}
		}
	}
	slices.Sort(names)
	return names
}
