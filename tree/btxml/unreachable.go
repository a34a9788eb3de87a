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

// checkReach warns of the children of a step that can never run, and returns its outcomes. Those
// of its children are known.
func (l *loader) checkReach(st *step) outcomes {
	if st.faulty || st.kind == nil {
		return anyOutcome
	}
	result := anyOutcome
	if st.kind == l.registry.builtIn[st.Name] {
		result = l.checkBuiltIn(st)
	}
	if len(st.steps) == 0 && st.Name != "Graft" {
		result &^= maySkip // a leaf could skip itself, but a tree is not written to rely on that
	}
	if slices.ContainsFunc(st.guards, func(a *arg) bool { return a.port.form == conditionForm }) {
		return anyOutcome
	}
	return result
}

func (l *loader) checkBuiltIn(st *step) outcomes {
	switch st.Name {
	case "AlwaysSuccess", "Script", setBlackboard, "Sleep", "Log", "SendEvent":
		return maySucceed
	case "AlwaysFailure":
		return mayFail
	case "Inverter":
		return st.steps[0].outcomes.mapped(mayFail, maySucceed)
	case "ForceSuccess":
		return st.steps[0].outcomes.mapped(maySucceed, maySucceed)
	case "ForceFailure":
		return st.steps[0].outcomes.mapped(mayFail, mayFail)
	case "KeepRunningUntilFailure":
		return st.steps[0].outcomes & mayFail
	case "Repeat":
		return endless(st, "num_cycles", maySucceed)
	case "RetryUntilSuccessful":
		return endless(st, "num_attempts", mayFail)
	case "Sequence", "AsyncSequence", "SequenceWithMemory", "ReactiveSequence":
		return l.checkSeries(st, maySucceed, "succeeds")
	case "Fallback", "AsyncFallback", "ReactiveFallback":
		return l.checkSeries(st, mayFail, "fails")
	case "Priority":
		l.checkCases(st)
	case "StateMachine":
		l.checkStates(st)
	case "Switch2", "Switch3", "Switch4", "Switch5", "Switch6":
		l.checkSwitch(st)
	}
	return anyOutcome
}

// endless returns the outcomes of a loop that, without a limit, goes on after one of them.
func endless(st *step, limit string, goesOn outcomes) outcomes {
	if st.word(limit) == "-1" {
		return st.steps[0].outcomes &^ goesOn
	}
	return anyOutcome
}

func (l *loader) checkSeries(st *step, goesOn outcomes, verb string) (result outcomes) {
	for i, child := range st.steps {
		result |= child.outcomes &^ goesOn
		if child.outcomes&(goesOn|maySkip) != 0 {
			continue
		}
		if i+1 < len(st.steps) {
			l.warnUnreachable(st.steps[i+1], "the %s on line %d never %s; move it before that, or remove it", child.Name, child.Pos.Line, verb)
		}
		return result &^ maySkip
	}
	return result | goesOn
}

func (l *loader) warnUnreachable(st *step, why string, args ...any) {
	l.warn(st.Pos, "this %s can never run, since "+why, append([]any{st.Name}, args...)...)
}

// checkCases finds a Case that tests what an earlier one does, or follows one that is always true.
func (l *loader) checkCases(st *step) {
	earlier := map[string]*step{}
	for _, child := range st.steps {
		test := squeeze(child.word("if"))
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

func (l *loader) checkStates(st *step) {
	states := map[string]*step{}
	for _, child := range st.steps {
		if child.faulty || child.label == "" {
			return
		}
		states[child.label] = child
	}
	reached := map[string]bool{st.steps[0].label: true}
	for todo := []*step{st, st.steps[0]}; len(todo) > 0; todo = todo[1:] {
		for _, t := range todo[0].transitions {
			if states[t.target] == nil {
				return
			}
			if !reached[t.target] {
				reached[t.target], todo = true, append(todo, states[t.target])
			}
		}
	}
	for _, child := range st.steps {
		if !reached[child.label] {
			l.warnUnreachable(child, "no transition leads to %q from the first state; add one, or remove it", child.label)
		}
	}
}

func (l *loader) checkSwitch(st *step) {
	if a := st.arg("variable"); looksLikeName(a.Value) && !slices.ContainsFunc(st.args, func(a *arg) bool { return a.key != "" }) {
		l.warn(a.ValuePos, "variable: %q is no variable, so the same child always runs; write {%[1]s}", a.Value)
	}
	seen := map[operand]string{}
	for i, p := range st.kind.ports[1:] {
		a := st.arg(p.name)
		if a == nil {
			l.warnUnreachable(st.steps[i], "the %s has no %s; add that, or use a smaller Switch", st.Name, p.name)
			continue
		}
		value := operand{text: a.Value, isText: true}
		if x, isNumber := script.Decimal(a.Value); isNumber {
			value = operand{number: x}
		}
		if first := seen[value]; first != "" && !strings.Contains(a.Value, "{=}") {
			l.warnUnreachable(st.steps[i], "%s is the same as %s; change one", p.name, first)
		}
		seen[value] = p.name
	}
}
