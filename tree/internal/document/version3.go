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
	checkNodes = []string{"BlackboardCheckInt", "BlackboardCheckDouble", "BlackboardCheckBool", "BlackboardCheckString"}

	keyName = regexp.MustCompile(`^[\pL_][\pL\pN_./-]*$`)
)

// IsOldName reports whether name is a node of version 3 that [Read] renames or replaces.
func IsOldName(name string) bool {
	return renamedNodes[name] != "" || slices.Contains(checkNodes, name)
}

// upgradeNode rewrites a node, other than a SubTree, in version 4's spelling.
func (r *reader) upgradeNode(e *Element) {
	if name, ok := renamedNodes[e.Name]; ok {
		e.Name, e.IsRenamed = name, true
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

// upgradeCheck turns a BlackboardCheck into the Precondition that replaced it. The script in its "if" is
// only for people to read: the loader uses e.Check.
func (r *reader) upgradeCheck(e *Element) {
	a, hasA := e.remove("value_A")
	b, hasB := e.remove("value_B")
	if !hasA || !hasB {
		r.errorf(e.Pos, "%s compares value_A with value_B; give both", e.Name)
		a.Pos, a.ValuePos = e.Pos, e.Pos
	}
	e.Check = &Check{strings.TrimPrefix(e.Name, "BlackboardCheck"), a, b}
	isString := e.Check.Type == "String"
	a.Name = "if"
	a.set(scriptOperand(a.Value, isString) + " == " + scriptOperand(b.Value, isString))
	e.remove("if")
	e.Name, e.Attrs, e.IsRenamed = "Precondition", append(e.Attrs, a), true
	if mismatch, _ := e.Attr("return_on_mismatch"); mismatch.Value == "" {
		e.remove("return_on_mismatch")
	}
	r.rename(e, "return_on_mismatch", "else")
}

// scriptOperand writes a port's value as part of a script.
func scriptOperand(value string, isString bool) string {
	trimmed := strings.TrimSpace(value)
	switch key, isKey := strings.CutPrefix(strings.TrimPrefix(trimmed, "$"), "{"); {
	case isKey && strings.HasSuffix(key, "}"):
		return key[:len(key)-1]
	case isString:
		return "'" + value + "'"
	}
	return strings.ToLower(trimmed)
}

// upgradeSubtree rewrites a SubTree in version 4's spelling. With bareKeys, as in version 3's SubTree, a
// value without braces names a key of the caller. A value that cannot be a key, such as 0.5 or true,
// stays a literal.
func upgradeSubtree(e *Element, bareKeys bool) {
	if shared, _ := e.Attr(sharedBlackboard); bareKeys && isTrue(shared.Value) {
		// Version 3 ignores the remapping that Groot 1 writes beside it.
		e.Attrs, e.SharesAll = slices.DeleteFunc(e.Attrs, isRemap), true
	}
	for _, name := range []string{oldAutoremap, sharedBlackboard} {
		if a, ok := e.remove(name); ok && !isFalse(a.Value) && e.index(autoremap) < 0 {
			a.Name = autoremap
			e.Attrs = append(e.Attrs, a)
		}
	}
	if e.HasBareKeys = bareKeys; !bareKeys {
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
