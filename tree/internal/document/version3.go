package document

import (
	"regexp"
	"slices"
	"strings"
)

// Names that only version 3 has are upgraded in any file, since people declare
// version 4 before they have renamed everything. Only a subtree's remapping
// means something else in each version.

const (
	autoremap        = "_autoremap"
	oldAutoremap     = "__autoremap"
	sharedBlackboard = "__shared_blackboard"
)

var (
	renamedNodes = map[string]string{
		"SequenceStar":        "SequenceWithMemory",
		"FallbackStar":        "Fallback",
		"RetryUntilSuccesful": "RetryUntilSuccessful",
	}
	checkNodes    = []string{"BlackboardCheckInt", "BlackboardCheckDouble", "BlackboardCheckBool", "BlackboardCheckString"}
	version4Attrs = []string{
		autoremap, "_skipIf", "_successIf", "_failureIf", "_while", "_onSuccess", "_onFailure", "_onHalted", "_post",
	}
	version4Nodes = []string{"Script", "ScriptCondition", "Precondition", "SequenceWithMemory"}

	keyName = regexp.MustCompile(`^[\pL_][\pL\pN_./-]*$`)
)

// isVersion3 reports whether a file declares version 3, or declares none and
// uses nothing that came with version 4.
func (r *reader) isVersion3(root *tag) bool {
	format, _ := find(root.attrs, "BTCPP_format")
	switch major, _, _ := strings.Cut(strings.TrimSpace(format.Value), "."); major {
	case "":
		return !usesVersion4(root)
	case "3":
		return true
	case "4":
	default:
		r.errorf(format.ValuePos, `unknown BTCPP_format %q; write "4"`, format.Value)
	}
	return false
}

func usesVersion4(t *tag) bool {
	return slices.Contains(version4Nodes, t.name) ||
		slices.ContainsFunc(t.attrs, func(a Attr) bool { return slices.Contains(version4Attrs, a.Name) }) ||
		slices.ContainsFunc(t.children, usesVersion4)
}

// IsOldName reports whether [Read] turns a node of that name into another.
func IsOldName(name string) bool {
	return renamedNodes[name] != "" || slices.Contains(checkNodes, name)
}

// upgradeNode respells a node that is not a subtree.
func (r *reader) upgradeNode(e *Element) {
	if name, ok := renamedNodes[e.Name]; ok {
		e.Name = name
	}
	switch {
	case e.Name == "Parallel":
		r.upgradeParallel(e)
	case slices.Contains(checkNodes, e.Name):
		r.upgradeCheck(e)
	}
}

func (r *reader) upgradeParallel(e *Element) {
	threshold, single := e.Attr("threshold")
	r.rename(e, "threshold", "success_count")
	r.rename(e, "success_threshold", "success_count")
	r.rename(e, "failure_threshold", "failure_count")
	if single && e.index("failure_count") < 0 {
		// With one threshold, a Parallel fails only once it cannot succeed.
		threshold.Name = "failure_count"
		threshold.set("-1")
		e.Attrs = append(e.Attrs, threshold)
	}
}

func (r *reader) rename(e *Element, from, to string) {
	i := e.index(from)
	switch {
	case i < 0:
	case e.index(to) < 0:
		e.Attrs[i].Name = to
	default:
		r.errorf(e.Attrs[i].Pos, "%s is an old name of %s, which is set too; remove one", from, to)
		e.remove(from)
	}
}

// upgradeCheck turns a BlackboardCheck into the Precondition that replaced it.
func (r *reader) upgradeCheck(e *Element) {
	a, hasA := e.remove("value_A")
	b, hasB := e.remove("value_B")
	isString := e.Name == "BlackboardCheckString"
	switch {
	case !hasA || !hasB:
		r.errorf(e.Pos, "%s compares value_A with value_B; give both", e.Name)
		a.Pos, a.ValuePos = e.Pos, e.Pos
	case strings.Contains(a.Value+b.Value, "'"):
		r.errorf(e.Pos, "%s cannot compare text that holds an apostrophe; use a Switch2", e.Name)
	}
	a.Name = "if"
	a.set(operand(a.Value, isString) + " == " + operand(b.Value, isString))
	e.remove("if")
	e.Name, e.Attrs = "Precondition", append(e.Attrs, a)
	if mismatch, _ := e.Attr("return_on_mismatch"); mismatch.Value == "" {
		e.remove("return_on_mismatch")
	}
	r.rename(e, "return_on_mismatch", "else")
}

// operand writes a port's value as part of a script.
func operand(value string, isString bool) string {
	trimmed := strings.TrimSpace(value)
	switch {
	case strings.HasPrefix(trimmed, "{") && strings.HasSuffix(trimmed, "}"):
		return trimmed[1 : len(trimmed)-1]
	case isString:
		return "'" + value + "'"
	}
	return strings.ToLower(trimmed)
}

// upgradeSubtree respells the use of a subtree. With bareKeys, as in version
// 3's SubTree, a value without braces names a key of the caller. One that
// cannot be a key, such as 0.5 or true, stays a literal.
func upgradeSubtree(e *Element, bareKeys bool) {
	if shared, _ := e.Attr(sharedBlackboard); bareKeys && isTrue(shared.Value) {
		// Version 3 ignores the remapping that Groot 1 writes beside it.
		e.Attrs = slices.DeleteFunc(e.Attrs, isRemap)
	}
	for _, name := range []string{oldAutoremap, sharedBlackboard} {
		if a, ok := e.remove(name); ok && !isFalse(a.Value) && e.index(autoremap) < 0 {
			a.Name = autoremap
			e.Attrs = append(e.Attrs, a)
		}
	}
	if !bareKeys {
		return
	}
	// Groot 1 writes an empty value for a port that is not remapped.
	e.Attrs = slices.DeleteFunc(e.Attrs, func(a Attr) bool { return a.Value == "" })
	for i, a := range e.Attrs {
		key := strings.TrimSpace(a.Value)
		isBool := strings.EqualFold(key, "true") || strings.EqualFold(key, "false")
		if isRemap(a) && !isBool && keyName.MatchString(key) {
			e.Attrs[i].set("{" + key + "}")
		}
	}
}

// isRemap reports whether an attribute of a subtree stands for one of its keys.
func isRemap(a Attr) bool {
	return a.Name != "ID" && a.Name != "name" && !strings.HasPrefix(a.Name, "_")
}

func isFalse(s string) bool {
	s = strings.TrimSpace(s)
	return s == "" || s == "0" || strings.EqualFold(s, "false")
}

// upgradeRemap turns <remap internal="a" external="b"/> into a="{b}".
func (r *reader) upgradeRemap(e *Element, t *tag) {
	internal, external := t.value("internal"), t.value("external")
	switch {
	case internal == "" || external == "":
		r.errorf(t.pos, `<remap> needs internal="key" and external="key"`)
	case e.index(internal) >= 0:
		r.errorf(t.pos, "%q is remapped twice; remove one", internal)
	case len(e.Attrs) >= MaxAttrs:
		r.errorf(t.pos, "a SubTree remaps more than %d keys; remove some", MaxAttrs)
	default:
		e.Attrs = append(e.Attrs, Attr{Name: internal, Value: "{" + strings.Trim(external, "{}") + "}", Pos: t.pos, ValuePos: t.pos})
	}
}
