// Package explain puts trees and what happens in them into their author's words, for the inspector
// and the workbench.
package explain

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree"
)

// An Outline is a tree as it was written, without the nodes that only the engine needs.
type Outline struct {
	Tree  *tree.Tree
	Items []Item // in depth-first order

	itemOf []int // by the index of the node
}

// An Item is one node that the author wrote.
type Item struct {
	Node tree.NodeRef

	// Outer is Node, or the unwritten node around it, such as the one that holds its SkipIf. The item
	// starts and ends when Outer does.
	Outer tree.NodeRef

	Parent int // its place among the items, or -1
	Size   int // how many items its subtree has

	Name, Label string
	Params      []Param // a condition comes first
	IsTest      bool    // whether it has a test that may go unasked: see tree.NodeRef.IsTest
	Source      tree.Source
}

// A Param is an attribute of an element, or an argument in Go, which has no name.
type Param struct {
	Name, Value string
	IsCondition bool
}

// String returns "name: value", or only the value.
func (p Param) String() string {
	if p.Name == "" {
		return p.Value
	}
	return p.Name + ": " + p.Value
}

// OutlineOf returns the outline of a compiled tree.
func OutlineOf(t *tree.Tree) *Outline {
	o := &Outline{Tree: t, itemOf: make([]int, t.Len())}
	if t.Len() > 0 {
		o.add(t.Node(0), -1)
	}
	return o
}

// ItemOf returns the place of the item that a node of the tree belongs to.
func (o *Outline) ItemOf(n tree.NodeRef) int { return o.itemOf[n.Index()] }

func (o *Outline) add(outer tree.NodeRef, parent int) {
	n, source := outer, outer.Source()
	for source.File == "" && slices.Contains(wrappers, n.Name()) && n.Size() > 1 {
		n = o.Tree.Node(n.Index() + 1)
		source = n.Source()
	}
	place := parent // a part of what one element has built
	if source.File != "" || parent < 0 {
		place, o.Items = len(o.Items), append(o.Items, newItem(outer, n, source, parent))
	}
	for i := outer.Index(); i <= n.Index(); i++ {
		o.itemOf[i] = place
	}
	for i := n.Index() + 1; i < n.Index()+n.Size(); i += o.Tree.Node(i).Size() {
		o.add(o.Tree.Node(i), place)
	}
	if place != parent {
		o.Items[place].Size = len(o.Items) - place
	}
}

// wrappers are the nodes that belong to their child when nobody wrote them.
var wrappers = []string{"Guarded", "Otherwise", "Weighted"}

func newItem(outer, n tree.NodeRef, source tree.Source, parent int) Item {
	item := Item{Node: n, Outer: outer, Parent: parent, Name: n.Name(), Label: n.Label(), IsTest: n.IsTest(), Source: source}
	if source.Element == "" {
		item.Params = argumentsOf(n)
	} else {
		item.Name, item.Label = source.Element, ""
		item.addAttributes(source.Attributes)
	}
	for wrapper := outer; wrapper != n; wrapper = n.Tree().Node(wrapper.Index() + 1) {
		item.IsTest = item.IsTest || wrapper.IsTest()
		if source.Element == "" {
			item.Label = cmp.Or(wrapper.Label(), item.Label) // Named after a guard labels that
			item.Params = append(item.Params, guardsOf(wrapper)...)
		}
	}
	others := slices.DeleteFunc(slices.Clone(item.Params), func(p Param) bool { return p.IsCondition })
	item.Params = append(slices.DeleteFunc(item.Params, func(p Param) bool { return !p.IsCondition }), others...)
	return item
}

var conditionNames = []string{"if", "when", "score", "_failureIf", "_successIf", "_skipIf", "_while", "FailureIf", "SuccessIf", "SkipIf", "While"}

var effectNames = []string{"OnSuccess", "OnFailure", "Post", "OnHalted"}

// guardsOf returns the guards of a wrapper that was written in Go, with the names of their functions.
// Its WithParams takes the place of the guards before it, so the two lists agree at their ends.
func guardsOf(wrapper tree.NodeRef) (params []Param) {
	functions, names := wrapper.Functions(), wrapper.Params()
	for i, name := range names {
		isCondition, at := slices.Contains(conditionNames, name), len(functions)-len(names)+i
		if at >= 0 && (isCondition || slices.Contains(effectNames, name)) {
			params = append(params, Param{name, functions[at], isCondition})
		} else {
			params = append(params, Param{Value: name})
		}
	}
	return params
}

func (item *Item) addAttributes(attributes []tree.Attribute) {
	for _, a := range attributes {
		value := strings.Join(strings.Fields(a.Value), " ")
		switch {
		case a.Name == "name":
			item.Label = value
		case a.Name != "_id" && value != "":
			isCondition := slices.Contains(conditionNames, a.Name) || a.Name == "code" && item.Node.IsTest()
			item.Params = append(item.Params, Param{a.Name, value, isCondition})
		}
	}
}

// machineNames are the nodes whose parameters are transitions.
var machineNames = []string{"State", "StateMachine", "StateMachineWithMemory"}

var funcWord = regexp.MustCompile(`^func$|^when func | if func\b`)

// argumentsOf returns the parameters of a node that was written in Go, with the names of its functions.
func argumentsOf(n tree.NodeRef) (params []Param) {
	functions := n.Functions()
	for i, text := range n.Params() {
		if word := funcWord.FindString(text); word != "" && len(functions) > 0 {
			text, functions = strings.Replace(text, word, strings.Replace(word, "func", functions[0], 1), 1), functions[1:]
		}
		if text == "-1" && (strings.HasPrefix(n.Name(), "Repeat") || strings.HasPrefix(n.Name(), "Retry")) {
			text = "Forever"
		}
		isCondition := n.IsTest() && i == 0
		if slices.Contains(machineNames, n.Name()) {
			isCondition = strings.HasPrefix(text, "when ")
		}
		params = append(params, Param{Value: text, IsCondition: isCondition})
	}
	return params
}
