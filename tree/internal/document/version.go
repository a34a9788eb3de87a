package document

import (
	"slices"
	"strings"
)

var (
	// sureVersion4Attrs and sureVersion4Nodes mark a file as version 4 wherever they stand, whatever its
	// models declare. Every release of kaiware has read them so.
	sureVersion4Attrs = []string{
		autoremap, "_skipIf", "_successIf", "_failureIf", "_while", "_onSuccess", "_onFailure", "_onHalted", "_post",
	}
	sureVersion4Nodes = []string{"Script", "ScriptCondition", "Precondition", "SequenceWithMemory"}

	// version4Nodes has each node that version 3 lacks, with its ports.
	version4Nodes = map[string][]string{
		"Script": {"code"}, "ScriptCondition": {"code"}, "Precondition": {"if", "else"}, "SequenceWithMemory": nil,
		"AsyncSequence": nil, "AsyncFallback": nil, "ParallelAll": {"max_failures"}, "TryCatch": {"catch_on_halt"},
		"RunOnce": {"then_skip"}, "Sleep": {"msec"}, "UnsetBlackboard": {"key"},
		"WasEntryUpdated": {"entry"}, "SkipUnlessUpdated": {"entry"}, "WaitValueUpdate": {"entry"},
		"LoopInt": loopPorts, "LoopBool": loopPorts, "LoopDouble": loopPorts, "LoopString": loopPorts,
	}
	loopPorts = []string{"queue", "value", "if_empty"}

	// version4Ports has the ports that mark other nodes as version 4: those that it added, and those that
	// hold scripts.
	version4Ports = map[string][]string{
		"Parallel": {"success_count", "failure_count"}, "Case": {"if"}, "WaitUntil": {"if"}, "Service": {"code"},
	}
)

// IsNewInVersion4 reports whether version 4 added a node of that name. An older project may have its own
// node of the same name.
func IsNewInVersion4(name string) bool {
	_, isNew := version4Nodes[name]
	return isNew
}

// isVersion3 reports whether a file declares version 3, or declares none and uses nothing that came
// with version 4.
func (r *reader) isVersion3(root *tag) bool {
	format, _ := findAttr(root.attrs, "BTCPP_format")
	switch major, _, _ := strings.Cut(strings.TrimSpace(format.Value), "."); major {
	case "":
		sign := r.signOfVersion4(root)
		if sign != nil && root.has(isSpeltAsVersion3) {
			r.warnf(sign.pos, `this element makes the file version 4, but it has version 3's spelling too; add BTCPP_format="3" or "4" to <root>`)
		}
		return sign == nil
	case "3":
		return true
	case "4":
	default:
		r.errorf(format.ValuePos, `unknown BTCPP_format %q; write "4"`, format.Value)
	}
	return false
}

// signOfVersion4 returns a tag that only version 4 would have, or nil.
func (r *reader) signOfVersion4(root *tag) *tag {
	sign, declared := root.find(r.isSureSignOfVersion4), declaredNodes(root)
	isOwn := func(name string) bool { return declared[name] || r.isOwnNode(name) }
	for _, t := range root.children {
		if sign == nil && t.name == treeTag {
			sign = t.find(func(t *tag) bool { return isSignOfVersion4(t, isOwn) })
		}
	}
	return sign
}

// isSpeltAsVersion3 reports whether a tag names variables in a way that version 4 reads differently.
func isSpeltAsVersion3(t *tag) bool {
	return slices.ContainsFunc(t.attrs, func(a Attr) bool { return strings.HasPrefix(a.Value, "${") || a.Name == "__shared_blackboard" })
}

// find returns the first tag that passes a test, of t and those inside it, or nil.
func (t *tag) find(test func(*tag) bool) *tag {
	if test(t) {
		return t
	}
	for _, child := range t.children {
		if found := child.find(test); found != nil {
			return found
		}
	}
	return nil
}

func (t *tag) has(test func(*tag) bool) bool { return t.find(test) != nil }

func (r *reader) isSureSignOfVersion4(t *tag) bool {
	return slices.Contains(sureVersion4Nodes, t.name) && !r.isOwnNode(t.name) && hasOnlyPorts(t, version4Nodes[t.name]) ||
		slices.ContainsFunc(t.attrs, func(a Attr) bool { return slices.Contains(sureVersion4Attrs, a.Name) })
}

// isSignOfVersion4 reports whether a tag in a tree uses a node, a port or a spelling that came with
// version 4. isOwn reports whether a name is one of the game's own nodes.
func isSignOfVersion4(t *tag, isOwn func(string) bool) bool {
	name := t.name
	if kind := kindOf(name); kind != Unstated && kind != SubTree {
		name = t.value("ID")
	}
	if ports, isNew := version4Nodes[name]; isNew && !isOwn(name) && hasOnlyPorts(t, ports) {
		return true
	}
	return slices.ContainsFunc(t.attrs, func(a Attr) bool {
		value := strings.TrimSpace(a.Value)
		return value == "{=}" || strings.HasPrefix(value, "{@") || a.Name == "_description" ||
			slices.Contains(version4Ports[name], a.Name) && (name == "Parallel" || !isOwn(name))
	})
}

func hasOnlyPorts(t *tag, ports []string) bool {
	return !slices.ContainsFunc(t.attrs, func(a Attr) bool { return isRemap(a) && !isEditorAttr(a) && !slices.Contains(ports, a.Name) })
}

// declaredNodes returns the names that a file gives its trees and the nodes in its models.
func declaredNodes(root *tag) map[string]bool {
	names := map[string]bool{}
	for _, t := range root.children {
		if t.name == "BehaviorTree" {
			names[t.value("ID")] = true
			continue
		}
		for _, decl := range t.children {
			names[decl.value("ID")] = true
		}
	}
	return names
}
