package btxml

import (
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
)

// outcomes are the ways in which a node may end. When in doubt, it may end in any.
type outcomes uint8

const (
	maySucceed outcomes = 1 << iota
	mayFail
	maySkip
	anyOutcome = maySucceed | mayFail | maySkip
)

// mapped returns the outcomes of a decorator that turns its child's success into onSuccess, and its
// failure into onFailure.
func (o outcomes) mapped(onSuccess, onFailure outcomes) outcomes {
	result := o & maySkip
	if o&maySucceed != 0 {
		result |= onSuccess
	}
	if o&mayFail != 0 {
		result |= onFailure
	}
	return result
}

// checkReach warns of an element's children that can never run, and returns the element's outcomes. The
// children's outcomes must be known.
func (l *loader) checkReach(elem *resolvedElement) outcomes {
	if elem.faulty || elem.def == nil {
		return anyOutcome
	}
	result := anyOutcome
	if elem.def == l.registry.builtIn[elem.Name] {
		result = l.checkBuiltIn(elem)
	}
	if len(elem.resolvedChildren) == 0 && elem.Name != "Graft" {
		result &^= maySkip // a leaf could skip itself, but a tree is not written to rely on that
	}
	if slices.ContainsFunc(elem.guards, func(a *portArgument) bool { return a.port.form == conditionForm }) {
		return anyOutcome
	}
	return result
}

func (l *loader) checkBuiltIn(elem *resolvedElement) outcomes {
	switch elem.Name {
	case "AlwaysSuccess", "Script", setBlackboard, "Sleep", "Log", "SendEvent":
		return maySucceed
	case "AlwaysFailure":
		return mayFail
	case "Inverter":
		return elem.resolvedChildren[0].outcomes.mapped(mayFail, maySucceed)
	case "ForceSuccess":
		return elem.resolvedChildren[0].outcomes.mapped(maySucceed, maySucceed)
	case "ForceFailure":
		return elem.resolvedChildren[0].outcomes.mapped(mayFail, mayFail)
	case "KeepRunningUntilFailure":
		return elem.resolvedChildren[0].outcomes & mayFail
	case "Repeat":
		return loopOutcomes(elem, "num_cycles", maySucceed)
	case "RetryUntilSuccessful":
		return loopOutcomes(elem, "num_attempts", mayFail)
	case "Sequence", "AsyncSequence", "SequenceWithMemory", "ReactiveSequence":
		return l.checkSeries(elem, maySucceed, "succeeds")
	case "Fallback", "AsyncFallback", "ReactiveFallback":
		return l.checkSeries(elem, mayFail, "fails")
	case "Priority":
		l.checkCases(elem)
	case "StateMachine":
		l.checkStates(elem)
	case "Switch2", "Switch3", "Switch4", "Switch5", "Switch6":
		l.checkSwitch(elem)
	}
	return anyOutcome
}

// loopOutcomes returns the outcomes of a loop that goes round again after the outcome goesOn. limit
// names the port that bounds the loop, where -1 means for ever.
func loopOutcomes(elem *resolvedElement, limit string, goesOn outcomes) outcomes {
	if elem.settingText(limit) == "-1" {
		return elem.resolvedChildren[0].outcomes &^ goesOn
	}
	return anyOutcome
}

// checkSeries checks a sequence or a fallback, which goes on to its next child after the outcome goesOn.
// verb names that outcome in the warning.
func (l *loader) checkSeries(elem *resolvedElement, goesOn outcomes, verb string) (result outcomes) {
	for i, child := range elem.resolvedChildren {
		result |= child.outcomes &^ goesOn
		if child.outcomes&(goesOn|maySkip) != 0 {
			continue
		}
		if i+1 < len(elem.resolvedChildren) {
			l.warnUnreachable(elem.resolvedChildren[i+1], "the %s on line %d never %s; move it before that, or remove it", child.Name, child.Pos.Line, verb)
		}
		return result &^ maySkip
	}
	return result | goesOn
}

func (l *loader) warnUnreachable(elem *resolvedElement, why string, args ...any) {
	l.warn(elem.Pos, "this %s can never run, since "+why, append([]any{elem.Name}, args...)...)
}

// checkCases warns of a Case that repeats the test of an earlier Case, or follows a Case that is always
// true.
func (l *loader) checkCases(elem *resolvedElement) {
	earlier := map[string]*resolvedElement{}
	for _, child := range elem.resolvedChildren {
		test := oneLine(child.settingText("if"))
		switch {
		case earlier["true"] != nil:
			l.warnUnreachable(child, "the Case on line %d is always true; move it before that", earlier["true"].Pos.Line)
			return
		case child.Name != "Case" || child.faulty:
		case earlier[test] == nil:
			earlier[test] = child
		case test != "false":
			l.warnUnreachable(child, "the Case on line %d has the same test; change one", earlier[test].Pos.Line)
		}
	}
}

func (l *loader) checkStates(elem *resolvedElement) {
	states := map[string]*resolvedElement{}
	for _, child := range elem.resolvedChildren {
		if child.faulty || child.label == "" {
			return
		}
		states[child.label] = child
	}
	reached := map[string]bool{elem.resolvedChildren[0].label: true}
	for todo := []*resolvedElement{elem, elem.resolvedChildren[0]}; len(todo) > 0; todo = todo[1:] {
		for _, t := range todo[0].transitions {
			if states[t.target] == nil {
				return
			}
			if !reached[t.target] {
				reached[t.target], todo = true, append(todo, states[t.target])
			}
		}
	}
	for _, child := range elem.resolvedChildren {
		if !reached[child.label] {
			l.warnUnreachable(child, "no transition leads to %q from the first state; add one, or remove it", child.label)
		}
	}
}

func (l *loader) checkSwitch(elem *resolvedElement) {
	if a := elem.arg("variable"); looksLikeName(a.Value) && !slices.ContainsFunc(elem.args, func(a *portArgument) bool { return a.key != "" }) {
		l.warn(a.ValuePos, "variable: %q is no variable, so the same child always runs; write {%[1]s}", a.Value)
	}
	seen := map[switchOperand]string{}
	for i, p := range elem.def.ports[1:] {
		a := elem.arg(p.name)
		if a == nil {
			l.warnUnreachable(elem.resolvedChildren[i], "the %s has no %s; add that, or use a smaller Switch", elem.Name, p.name)
			continue
		}
		value := switchOperand{text: a.Value, isText: true}
		if x, isNumber := script.Decimal(a.Value); isNumber {
			value = switchOperand{number: x}
		}
		if first := seen[value]; first != "" && !strings.Contains(a.Value, "{=}") {
			l.warnUnreachable(elem.resolvedChildren[i], "%s is the same as %s; change one", p.name, first)
		}
		seen[value] = p.name
	}
}
