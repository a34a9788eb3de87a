package tree_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/kaiware-bt/kaiware/tree"
)

// A editCase is an edit, with what the frames after it must and must not show.
type editCase struct {
	name           string
	old, new       tree.Node
	frames, after  int
	want, dontWant string
}

func (ec editCase) check(t *testing.T) {
	t.Helper()
	t.Run(ec.name, func(t *testing.T) {
		old, patched := tree.MustCompile(ec.old), tree.MustCompile(ec.new)
		var results [2]string
		var before string
		for i := range results {
			s := newSite(t, 0, 1<<18)
			stage := s.stages[s.spawn(old, 0).Entity()]
			before = s.run(ec.frames, ms)
			if i == 0 {
				s.ok(s.Migrate(old, patched))
			} else {
				data := s.saveAll()
				s.role(0).Tree = patched
				s.ok(s.restoreAll(data, tree.Migrate()))
			}
			stage.flush()
			results[i] = fmt.Sprintf("%q losses %q errors %v", s.run(ec.after, ms), s.losses, s.errors)
			s.closeClean()
		}
		t.Logf("before %q\nafter %s\ndiff %v", before, results[0], tree.Diff(old, patched))
		if results[0] != results[1] {
			t.Errorf("from a save: %s", results[1])
		}
		if !strings.Contains(results[0], ec.want) || ec.dontWant != "" && strings.Contains(results[0], ec.dontWant) {
			t.Errorf("want %q, and not %q", ec.want, ec.dontWant)
		}
	})
}

// ported is a leaf of one name with a port, which logs the port and its count of ticks.
func ported(name, port string, ticks int) tree.Node {
	return tree.Action(name, tree.Hooks[int]{Update: func(c *tree.Context, n *int) tree.Status {
		*n++
		stageOf(c).log(fmt.Sprintf("%s(%s)#%d", name, port, *n))
		if *n >= ticks {
			return tree.Success
		}
		return tree.Running
	}}).WithParams(port)
}

func TestEditsNeitherRepeatNorSkipSteps(t *testing.T) {
	seq, sleep := tree.Sequence, func(n int) tree.Node { return tree.Sleep(time.Duration(n) * ms) }
	once := func(n tree.Node) tree.Node { return tree.RunOnce(true, n) }
	pay, x := do("pay", "S"), cueEvents['x']
	send := tree.SendEvent(x, tree.ToSelf, tree.Const(0))
	phases := func(one, two tree.Node) tree.Node {
		return tree.StateMachine(tree.State("one", one, tree.On(x, "two")), tree.State("two", two))
	}
	give := func(what string) tree.Node { return ported("Give", what, 1) }
	move := func(to string) tree.Node { return ported("MoveTo", to, 99) }
	patrol := func() tree.Node { return tree.SubTree("patrol", seq(ported("MoveTo", "p", 4), sleep(1))) }
	for _, ec := range []editCase{
		{"durations shift, back", seq(sleep(1), pay, sleep(3), walking), seq(sleep(3), pay, sleep(5), walking), 2, 4, "walk", "pay"},
		{"durations shift, forward", seq(sleep(3), pay, sleep(5), walking), seq(sleep(1), pay, sleep(3), walking), 1, 8, "pay", ""},
		{"ports shift", seq(ported("Attack", "10", 1), pay, ported("Attack", "20", 3), walking), seq(ported("Attack", "20", 3), pay, ported("Attack", "30", 3), walking), 1, 3, "walk", "pay"},
		{"cooldowns shift",
			tree.Fallback(tree.Cooldown(10*ms, give("a")), tree.Cooldown(20*ms, give("b")), stepC),
			tree.Fallback(tree.Cooldown(20*ms, give("a")), tree.Cooldown(30*ms, give("b")), stepC), 1, 2, "Give(b)", "Give(a)"},
		{"rewards shift",
			seq(once(give("100")), walking, once(give("200"))), tree.ReactiveSequence(once(give("200")), walking, once(give("300"))), 1, 2, "walk", "Give"},
		{"a Sleep leaves one state and another gains one",
			phases(seq(stepA, sleep(2), walking), seq(stepB, digging)), phases(seq(stepA, walking), seq(stepB, sleep(2), digging)), 1, 4, "walk", "dig"},
		{"a leaf leaves one state and another gains its namesake",
			phases(seq(move("door"), walking), seq(stepB, digging)), phases(walking, seq(stepB, move("throne"), digging)), 1, 2, "walk", "throne"},
		{"a leaf leaves one case and another gains its namesake",
			tree.Fallback(seq(cond("dead", "F"), pay).Named("death"), seq(move("door"), walking).Named("life")),
			tree.Fallback(seq(cond("dead", "F"), ported("MoveTo", "grave", 2), pay).Named("death"), seq(walking).Named("life")), 1, 2, "walk", "pay"},
		{"one RunOnce removed, another added elsewhere",
			seq(once(script("intro=1")), act("fight", "RS")), seq(act("fight", "RS"), once(script("gold+=100"))), 1, 2, "gold+=100", ""},
		{"a RunOnce removed in one state, another added in the next",
			phases(seq(once(give("hint")), send, walking), digging), phases(seq(send, walking), seq(once(give("loot")), digging)), 1, 3, "Give(loot)", ""},
		{"a reward changed and another added after",
			seq(once(give("100")), stepA), seq(once(give("150")), stepA, once(give("sword"))), 1, 1, "Give(sword)", "Give(150)"},
		{"a subtree used a second time", seq(stepA, patrol(), stepB), seq(stepA, patrol(), stepB, patrol()), 2, 2, "#3", ""},
		{"a leaf used a second time, in a new branch", seq(stepA, move("p")), tree.Fallback(seq(cond("hurt", "F"), move("p")), seq(stepA, move("p"))), 2, 1, "#3", ""},
		{"a lone leaf used a second time, in a new branch", tree.Fallback(seq(cond("hurt", "F"), digging), move("p")), tree.Fallback(seq(cond("hurt", "F"), digging), seq(cond("bored", "F"), move("p")), move("p")), 2, 1, "#3", ""},
		{"a subtree used again at the end", seq(patrol(), stepA, patrol(), stepB), seq(patrol(), stepA, patrol(), stepB, patrol()), 2, 1, "#3", ""},
		{"a subtree used again at the start", seq(stepA, patrol(), stepB), seq(patrol(), stepA, patrol(), stepB), 2, 1, "#3", ""},
		{"a leaf leaves one state with an id for another",
			tree.StateMachine(tree.State("one", seq(move("door"), walking), tree.On(x, "two")).WithID("1"), tree.State("two", digging).WithID("2")),
			tree.StateMachine(tree.State("one", walking, tree.On(x, "two")).WithID("1"), tree.State("two", seq(move("throne"), digging)).WithID("2")), 1, 1, "walk", "throne"},
		{"a replaced leaf whose forerunner moves to the end", seq(stepA, walking, pay), seq(digging, pay, stepA), 1, 1, "dig", ""},
		{"a waypoint inserted", seq(ported("MoveTo", "a", 1), move("b"), move("c")), seq(ported("MoveTo", "a", 1), move("z"), move("b"), move("c")), 2, 1, "(b)#3", ""},
		{"a replaced leaf under a guard", tree.ReactiveSequence(cond("ok", "SF"), walking), tree.ReactiveSequence(cond("ok", "SF"), digging), 1, 1, "", "dig:"},
		{"a replaced leaf in a case", seq(stepA, tree.Priority(tree.Case(truths("t", 1, 0), walking), tree.Otherwise(stepB))), seq(stepA, tree.Priority(tree.Case(truths("t", 1, 0), digging), tree.Otherwise(stepB))), 1, 1, "", "dig:"},
		{"a state's whole child replaced", phases(seq(send, digging), walking), phases(seq(send, digging), act("fly", "R")), 3, 1, "fly", ""},
		{"a state's last leaf removed", phases(seq(send, digging), seq(stepA, walking)), phases(seq(send, digging), seq(stepA)), 3, 1, "> S", "dig"},
		{"a state renamed and its leaf replaced", phases(seq(send, digging), seq(stepA, walking)),
			tree.StateMachine(tree.State("one", seq(send, digging), tree.On(x, "rage")), tree.State("rage", seq(stepA, act("fly", "R")))), 3, 1, "fly", "dig"},
		{"a user's parent added in a state", phases(seq(send, digging), walking), phases(seq(send, digging), everyChild(walking)), 3, 1, "walk", "dig"},
		{"a user's parent removed in a state", phases(seq(send, digging), everyChild(walking)), phases(seq(send, digging), walking), 3, 1, "walk", "dig"},
		{"a user's parent and its leaf removed", seq(pay, everyChild(walking), digging), seq(pay, digging), 1, 1, "dig", "pay"},
		{"a user's parent replaced", seq(pay, everyChild(walking), digging), seq(pay, lastChild(walking), digging), 1, 1, "walk", "pay"},
		{"Parallel becomes ParallelAll", tree.Parallel(tree.All, 1, pay, walking), tree.ParallelAll(1, pay, walking), 1, 1, "walk", "pay"},
		{"a finished child wrapped with the running one", tree.Parallel(tree.All, 1, pay, walking, digging), tree.Parallel(tree.All, 1, tree.Parallel(tree.All, 1, pay, walking), digging), 1, 1, "walk", "pay"},
		{"a Sequence unwrapped as its running leaf is replaced", seq(stepC, seq(pay, walking), stepB), seq(stepC, pay, digging, stepB), 1, 1, "dig", "pay"},
		{"a Sequence added as its running leaf is replaced", seq(stepC, pay, walking, stepB), seq(stepC, seq(pay, digging), stepB), 1, 1, "dig", "pay"},
		{"SequenceWithMemory, its leaf replaced", seq(pay, walking, stepB), tree.SequenceWithMemory(pay, digging, stepB), 1, 1, "dig", "pay"},
		{"a Delay's child replaced", seq(pay, tree.Delay(3*ms, walking)), seq(pay, tree.Delay(3*ms, digging)), 2, 3, "dig", "pay"},
		{"a waiting Delay removed", seq(pay, tree.Delay(3*ms, walking)), seq(pay, walking), 1, 1, "walk", "pay"},
		{"a Timeout moves off the running leaf", seq(tree.Timeout(3*ms, seq(stepA, walking))), seq(tree.Timeout(3*ms, stepA), walking), 2, 3, "walk", "-walk"},
		{"a Cooldown's leaf gains a twin", tree.Fallback(tree.Cooldown(9*ms, pay), stepB), tree.Fallback(tree.Cooldown(9*ms, seq(pay, pay)), stepB), 1, 1, "b:S", "pay:"},
		{"a RunOnce's leaf gains a namesake", seq(once(give("100")), stepB), seq(once(seq(give("150"), give("sword"))), stepB), 1, 1, "b:S", "Give(150)"},
		{"an id added to a RunOnce's leaf", seq(once(pay), stepB), seq(once(pay.WithID("p")), stepB), 1, 1, "b:S", "pay:"},
		{"a guard added to a RunOnce with an id", seq(once(pay).WithID("r"), stepB), seq(once(pay).SkipIf(truths("s", 0)).WithID("r"), stepB), 1, 1, "b:S", "pay:"},
		{"a labelled Sleep wrapped", seq(stepA, sleep(3).Named("rest"), stepB), seq(stepA, tree.Timeout(9*ms, sleep(4).Named("rest")), stepB), 1, 3, "b:S", ""},
	} {
		ec.check(t)
	}
}
