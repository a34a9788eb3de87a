package scenario

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// A step is a line of a scenario.
type step interface {
	// prepare checks the step against the tree, and returns what carries it out.
	prepare(*run) (do func() error, err error)
}

// An assignment is a name=value after "with".
type assignment struct{ name, value text }

var (
	firstWords = []string{"scenario", "tree", "set", "send", "remove", "wait", "expect", "assume"}
	results    = map[string]tree.Status{"succeeds": tree.Success, "fails": tree.Failure, "runs": tree.Running}
	verbs      = slices.Sorted(maps.Keys(results))
)

func parseStep(line text) (step, error) {
	switch word, rest := line.cutWord(); word.value {
	case "set":
		name, value, ok := rest.cutAtEquals()
		if !ok || strings.HasPrefix(value.value, "=") || strings.ContainsAny(name.value[len(name.value)-1:], "+-*/:") {
			return nil, line.errorf("write it as in: set hunger = 2")
		}
		return setStep{name, value}, nil
	case "send":
		return parseSend(line, rest)
	case "remove":
		return removeStep{rest}, nil
	case "wait":
		return parseWait(rest)
	case "expect":
		return parseExpectation(line, rest)
	case "assume":
		s, err := parseLeaf(rest)
		if s.isAssumed = true; err == nil && s.isNow {
			err = line.errorf(`a step with "now" cannot be assumed, since the game's own node would not end then`)
		}
		return s, err
	}
	return parseLeaf(line)
}

func parseSend(line, rest text) (step, error) {
	before, with, fields := rest.cutAtWord("with")
	s := sendStep{}
	if s.event, s.payload = before.cutWord(); s.event.value == "" {
		return nil, line.errorf("name the event, as in: send alarm")
	}
	var err error
	if with != "" {
		s.fields, err = parseAssignments(fields)
	}
	return s, err
}

func parseAssignments(list text) (all []assignment, err error) {
	for len(all) == 0 || list.value != "" {
		name, rest, ok := list.cutAtEquals()
		if !ok || strings.ContainsFunc(name.value, unicode.IsSpace) {
			return nil, list.errorf(`after "with", write values as in: with speed=2 mood="very cross"`)
		}
		var value text
		if value, list = rest.cutWord(); list.value != "" {
			value.value = strings.TrimSuffix(value.value, ",")
		}
		all = append(all, assignment{name, value})
	}
	return all, nil
}

func parseWait(rest text) (step, error) {
	s := waitStep{place: rest, frames: 1}
	count, unit := rest.cutWord()
	var err error
	switch {
	case rest.value == "":
	case unit.value == "frames" || unit.value == "frame":
		if s.frames, err = strconv.Atoi(count.value); err != nil || s.frames < 1 {
			err = count.errorf("%q is no number of frames; write 1 or more", count.value)
		}
	default:
		s.frames = 0
		s.duration, err = parseDuration(rest)
	}
	return s, err
}

func parseDuration(t text) (time.Duration, error) {
	d, err := time.ParseDuration(t.value)
	if err != nil || d < 0 {
		return 0, t.errorf("%q is no length of time; write it as in 2s, 1.5s or 300ms", t.value)
	}
	return d, nil
}

func parseLeaf(line text) (s leafStep, err error) {
	node, verb, rest := line.cutAtWord(verbs...)
	if verb == "" || node.value == "" {
		return s, line.errorf("this is no step%s", adviseOn(line))
	}
	s.node, s.result = node, results[verb]
	when, with, outputs := rest.cutAtWord("with")
	switch word, rest := when.cutWord(); {
	case when.value == "":
	case s.result == tree.Running:
		err = when.errorf(`only "with" can follow "runs"; to end it later, write as in: Walk succeeds after 2s`)
	case when.value == "now":
		s.isNow = true
	case word.value == "after":
		s.after, err = parseDuration(rest)
	default:
		err = when.errorf(`%q can be followed by "after 2s", by "now", and by "with port=value"`, verb)
	}
	if err == nil && with != "" {
		s.outputs, err = parseAssignments(outputs)
	}
	return s, err
}

// adviseOn says what a line that is no step may have been meant to be.
func adviseOn(line text) string {
	words := strings.Fields(line.value)
	for i, word := range words {
		known := verbs
		if i == 0 {
			known = firstWords
		}
		if suggestion := document.Suggest(word, known); suggestion != "" && !slices.Contains(known, word) {
			return suggestion
		}
	}
	if _, _, isAssignment := line.cutAtEquals(); isAssignment {
		return `; to give a value, begin it with "set"`
	}
	return "; begin it with set, send, remove, wait or expect, or say that a leaf succeeds, fails or runs"
}

// The words after a node's name in an expectation.
var (
	claimWords = regexp.MustCompile(`^(is|has) (not |never )?(running|run|succeeded|failed|been aborted)(?: (once|twice|\d+ times?))?$`)
	endings    = map[string]tree.Status{"run": started, "succeeded": tree.Success, "failed": tree.Failure, "been aborted": tree.Aborted}
)

func parseExpectation(line, rest text) (step, error) {
	claim, within, limit := rest.cutAtWord("within")
	s := expectStep{}
	if within == "" {
		claim, limit, s.mustLast = claim.cutEnding("for")
	}
	if s.claim = claim; within != "" || s.mustLast {
		var err error
		if s.duration, err = parseDuration(limit); err != nil {
			return nil, err
		}
	}
	node, verb, after := claim.cutAtWord("is", "has")
	switch {
	case claim.value == "":
		return nil, line.errorf("say what to expect, as in: expect Walk is running")
	case verb == "":
		return s, nil
	}
	words := claimWords.FindStringSubmatch(verb + " " + strings.Join(strings.Fields(after.value), " "))
	if node.value == "" || words == nil || (verb == "is") != (words[3] == "running") || words[4] != "" && (verb == "is" || words[2] != "") {
		return nil, after.errorf(`a node "is running", "has run", "has succeeded", "has failed" or "has been aborted", with "not" ` +
			`or a count such as "3 times"; a script compares with ==`)
	}
	s.node = &nodeClaim{node: node, isAboutNow: verb == "is", outcome: endings[words[3]], least: 1, most: math.MaxInt}
	switch count, _, _ := strings.Cut(words[4], " "); {
	case words[2] != "":
		s.node.least, s.node.most = 0, 0
	case count == "once":
		s.node.most = 1
	case count == "twice":
		s.node.least, s.node.most = 2, 2
	case count != "":
		s.node.least, _ = strconv.Atoi(count) // too many digits give the largest int
		s.node.most = s.node.least
	}
	if within != "" && verb == "has" && s.node.most == 0 {
		return nil, limit.errorf(`waiting cannot make this true; to see that it stays true, write "for" in place of "within"`)
	}
	return s, nil
}
