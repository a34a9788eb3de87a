package tree_test

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"github.com/kaiware-bt/kaiware/tree"
)

// A patchCase is an edit, and what an agent does after it. Each frame lasts a millisecond.
type patchCase struct {
	name     string
	old, new tree.Node
	frames   int // before the patch; zero means one

	aborts string   // the hooks of a live migration
	after  []string // the trace of each frame
	losses []string
}

// check migrates in each of the three ways.
func (pc patchCase) check(t *testing.T) {
	t.Helper()
	old, patched := tree.MustCompile(pc.old), tree.MustCompile(pc.new)
	for _, form := range append([]saveForm{{name: "live"}}, saveForms...) {
		t.Run(pc.name+"/"+form.name, func(t *testing.T) {
			s := newSite(t, 0, 1<<18)
			stage := s.stages[s.spawn(old, 0).Entity()]
			s.run(cmp.Or(pc.frames, 1), ms)
			if form.save == nil {
				s.ok(s.Migrate(old, patched))
				s.same(stage.flush(), pc.aborts)
			} else {
				data := form.save(s)
				s.role(0).Tree = patched
				s.ok(form.restore(s, data, tree.Migrate()))
				s.same(stage.flush(), "")
			}
			s.same(s.run(len(pc.after), ms), strings.Join(pc.after, "\n")+"\n")
			s.same(strings.Join(s.losses, "\n"), strings.Join(pc.losses, "\n"))
			if len(s.errors) > 0 {
				t.Error(s.errors)
			}
			s.closeClean()
		})
	}
}

func lines(text ...string) []string { return text }

// everyChild is a user's composite that ticks all its children for ever.
func everyChild(children ...tree.Node) tree.Node {
	const name = "All"
	return tree.Composite(name, tree.Hooks[int]{
		OnInitialize: func(c *tree.Context, _ *int) { stageOf(c).log("+" + name) },
		Update: func(c *tree.Context, _ *int) tree.Status {
			for i := range c.Children() {
				c.TickChild(i)
			}
			return tree.Running
		},
		OnTerminate: func(c *tree.Context, _ *int, how tree.Status) { stageOf(c).log("-" + name + ":" + letter(how)) },
	}, children...)
}

// lastChild is one that keeps the index of the child that it ticks.
func lastChild(children ...tree.Node) tree.Node {
	return tree.Composite("Last", tree.Hooks[int]{
		OnInitialize: func(c *tree.Context, i *int) { *i = c.Children() - 1 },
		Update:       func(c *tree.Context, i *int) tree.Status { return c.TickChild(*i) },
	}, children...)
}

func script(text string) tree.Node { return tree.Script(note(text)).WithParams(text) }

var (
	stepA, stepB, stepC = do("a", "S"), do("b", "S"), do("c", "S")
	walking, digging    = act("walk", "R"), act("dig", "R")
	walksOn             = lines("walk:R > R")
)

func TestWhatMatchesGoesOn(t *testing.T) {
	sequence, sleep := tree.Sequence, func(n int) tree.Node { return tree.Sleep(time.Duration(n) * ms) }
	once := func(text string) tree.Node { return tree.RunOnce(true, script(text)) }
	machine := func(states ...tree.MachineState) tree.Node {
		return tree.Parallel(tree.All, 1, tree.SendEvent(cueEvents['x'], tree.ToSelf, tree.Const(0)), tree.StateMachine(states...))
	}
	calm, angry := tree.State("calm", digging, tree.On(cueEvents['x'], "angry")), tree.State("angry", walking)
	for _, pc := range []patchCase{
		{name: "an idle node's duration", old: sequence(stepA, walking, sleep(1)), new: sequence(stepA, walking, sleep(2)), after: walksOn},
		{name: "labels", old: sequence(stepA, walking.Named("go")), new: sequence(stepA, walking.Named("stroll")).Named("day"), after: walksOn},
		{name: "siblings added", old: sequence(stepA, walking), new: sequence(stepB, stepA, stepC, walking, digging), after: walksOn},
		{name: "siblings removed", old: sequence(stepA, stepB, walking, digging), new: sequence(stepB, walking), after: walksOn},
		{name: "siblings reordered", old: sequence(stepA, act("w", "RS"), stepB), new: sequence(stepB, act("w", "RS"), stepA), after: lines("w:S -w:S a:S > S")},
		{name: "another kind of parent", old: sequence(stepA, act("w", "RS"), stepB), new: tree.SequenceWithMemory(stepA, act("w", "RS"), stepB), after: lines("w:S -w:S b:S > S")},
		{name: "parents removed", old: tree.Timeout(2*ms, tree.Cooldown(ms, tree.Repeat(2, walking.OnHalted(note("halted"))))), new: walking, after: lines("walk:R > R", "walk:R > R", "walk:R > R")},
		{name: "a new Timeout starts now", old: walking, new: tree.Timeout(2*ms, walking), frames: 5, after: lines("walk:R > R", "-walk:A > F")},
		{name: "a new Service is due", old: walking, new: tree.Service("scan", 2*ms, note("scan"), walking), after: lines("scan walk:R > R", "walk:R > R", "scan walk:R > R")},
		{name: "a new Cooldown cools", old: act("w", "RS"), new: tree.Cooldown(2*ms, act("w", "RS")), after: lines("w:S -w:S > S", "> F", "+w w:R > R")},
		{name: "a new RunOnce remembers", old: act("w", "RS"), new: tree.RunOnce(false, act("w", "RS")), after: lines("w:S -w:S > S", "> S")},
		{name: "a new guard", old: walking, new: walking.While(truths("ok", 1, 0)).OnHalted(note("halted")), after: lines("ok=1 walk:R > R", "ok=0 -walk:A halted > K")},
		{name: "a new Parallel", old: walking, new: tree.Parallel(tree.All, 1, digging, walking), after: lines("+dig dig:R walk:R > R")},
		{name: "a timer keeps its deadline", old: sleep(2), new: sleep(1000), after: lines("> R", "> S", "> R", "> R", "> R")},
		{name: "every duration changed", old: sequence(sleep(0), stepA, sleep(2), stepB, sleep(9)), new: sequence(sleep(5), stepA, sleep(6), stepB, sleep(7)), after: lines("> R", "b:S > R")},
		{name: "one of two twins changed", old: sequence(sleep(1), sleep(1), stepA), new: sequence(sleep(7), sleep(1), stepA), frames: 2, after: lines("a:S > S")},
		{name: "a twin added elsewhere", old: sequence(stepA, sleep(1), stepB), new: sequence(stepC, sleep(1), stepA, sleep(1), stepB), after: lines("b:S > S")},
		{name: "a cooldown", old: tree.Cooldown(3*ms, stepA), new: tree.Fallback(tree.Cooldown(9*ms, stepA), stepB), after: lines("b:S > S", "b:S > S", "a:S > S", "b:S > S")},
		{name: "a count", old: tree.Repeat(3, stepA), new: sequence(stepB, tree.Repeat(4, stepA)), frames: 2, after: lines("a:S > R", "a:S > S")},
		{name: "a space in a script", old: sequence(once("x=1"), once("y=1")), new: sequence(once("y = 1"), once("x = 1")), after: lines("> K")},
		{
			name: "RunOnces swapped", old: sequence(once("x"), walking, once("y")), new: tree.ReactiveSequence(once("y"), once("x"), walking),
			after: lines("y walk:R > R", "walk:R > R"),
		},
		{name: "the current state", old: machine(calm, angry), new: machine(tree.State("asleep", stepA), angry, calm), frames: 2, after: walksOn},
		{
			name: "finished children of a Parallel", old: tree.Parallel(tree.All, 1, stepA, stepB, act("w", "RS")), new: tree.Parallel(tree.All, 1, act("w", "RS"), tree.ForceSuccess(stepB), stepC),
			after: lines("w:S -w:S c:S > S"),
		},
		{name: "the next child of a series", old: tree.AsyncSequence(stepA, stepB), new: tree.AsyncSequence(stepC, stepA, stepB), after: lines("b:S > S")},
		{
			name: "a remembered place", old: tree.SequenceWithMemory(stepA, do("f", "FS")), new: tree.SequenceWithMemory(stepB, stepC, stepA, do("f", "FS")),
			frames: 2, after: lines("f:S > S"),
		},
		{
			name: "an id", old: sequence(stepA, act("walk", "R").WithID("go")), new: tree.Fallback(digging, sequence(stepB, act("run", "R").SkipIf(truths("skip", 1)).WithID("go"))),
			after: lines("run:R > R"),
		},
		{
			name: "ids tell twins apart", old: sequence(sleep(1).WithID("x"), stepA, sleep(1).WithID("y")), new: sequence(sleep(1).WithID("y"), stepA, sleep(1).WithID("x"), stepB),
			after: lines("b:S > S"),
		},
		{name: "a user's parent that runs all", old: everyChild(walking), new: everyChild(digging, walking), after: lines("+dig dig:R walk:R > R")},
	} {
		pc.check(t)
	}
}

func TestWhatCannotGoOnRestartsAsLittleAsPossible(t *testing.T) {
	sequence := tree.Sequence
	for _, pc := range []patchCase{
		{
			name: "a replaced leaf", old: sequence(stepA, walking, stepB), new: sequence(stepA, digging, stepB),
			aborts: "-walk:A", after: lines("+dig dig:R > R"), losses: lines("run of Sequence/walk[1]: it is gone"),
		},
		{
			name: "a removed leaf", old: sequence(stepA, walking, cond("ready", "S"), stepB), new: sequence(stepA, cond("ready", "S"), stepB),
			aborts: "-walk:A", after: lines("ready:S b:S > S"), losses: lines("run of Sequence/walk[1]: it is gone"),
		},
		{
			name: "the last leaf removed", old: sequence(stepA, sequence(stepB, walking), stepC), new: sequence(stepA, sequence(stepB), stepC),
			aborts: "-walk:A", after: lines("c:S > S"), losses: lines("run of Sequence/Sequence[1]/walk[1]: it is gone"),
		},
		{
			name: "under a timer", old: tree.Timeout(2*ms, walking), new: tree.Timeout(2*ms, digging),
			aborts: "-walk:A", after: lines("+dig dig:R > R", "-dig:A > F"), losses: lines("run of Timeout/walk[0]: it is gone"),
		},
		{
			name: "one branch of a Parallel", old: tree.Parallel(tree.All, 1, walking, act("sing", "R")), new: tree.Parallel(tree.All, 1, walking, digging),
			aborts: "-sing:A", after: lines("walk:R +dig dig:R > R"), losses: lines("run of Parallel/sing[1]: it is gone"),
		},
		{
			name: "a Parallel becomes a Sequence", old: tree.Parallel(tree.All, 1, walking, digging), new: sequence(walking, digging),
			aborts: "-dig:A", after: walksOn, losses: lines("run of Parallel/dig[1]: it has no place left beside the runs that go on"),
		},
		{
			name:   "a removed case",
			old:    sequence(stepA, tree.Priority(tree.Case(true, walking), tree.Otherwise(digging))),
			new:    sequence(stepA, tree.Priority(tree.Otherwise(digging))),
			aborts: "-walk:A", after: lines("+dig dig:R > R"),
			losses: lines("run of Sequence/Priority[1]/Case[0]/walk[0]: it is gone", "run of Sequence/Priority[1]: what ran under it cannot go on"),
		},
		{
			name: "a user's parent added", old: sequence(stepA, sequence(stepB, walking)), new: sequence(stepA, everyChild(sequence(stepB, walking))),
			aborts: "-walk:A", after: lines("+All b:S +walk walk:R > R"),
			losses: lines("run of Sequence/Sequence[1]/walk[1]: it is now under Sequence/All[1], which has hooks of its own"),
		},
		{
			name: "a user's parent removed", old: sequence(stepA, everyChild(sequence(stepB, walking))), new: sequence(stepA, sequence(stepB, walking)),
			aborts: "-walk:A -All:A", after: lines("b:S +walk walk:R > R"),
			losses: lines("run of Sequence/All[1]/Sequence[0]/walk[1]: it is under Sequence/All[1], which cannot go on", "run of Sequence/All[1]: it is gone"),
		},
		{
			name: "a restart starts no cooldown", old: tree.Cooldown(9*ms, walking), new: everyChild(tree.Cooldown(9*ms, walking)),
			aborts: "-walk:A", after: lines("+All +walk walk:R > R"),
			losses: lines("run of Cooldown/walk[0]: it is now under All, which has hooks of its own", "run of Cooldown: it is now under All, which has hooks of its own"),
		},
		{
			name: "a user's parent that keeps an index", old: lastChild(stepA, walking), new: lastChild(stepA, stepB, walking),
			aborts: "-walk:A", after: lines("+walk walk:R > R"),
			losses: lines("run of Last/walk[1]: it is under Last, which cannot go on", "run of Last: its running child has moved, and its data may hold that child's index"),
		},
		{
			name: "twins that cannot be told apart", old: sequence(stepA, walking, walking), new: sequence(stepA, walking),
			aborts: "-walk:A", after: lines("+walk walk:R > R"),
			losses: lines("run of Sequence/walk[1]: it is not clear which node of the new tree it is; give it an id"),
		},
		{
			name: "another id", old: walking.WithID("x"), new: walking.WithID("y"),
			aborts: "-walk:A", after: lines("+walk walk:R > R"), losses: lines("run of walk: it is gone"),
		},
		{
			name: "another kind under one id", old: walking.WithID("x"), new: tree.Sleep(0).WithID("x"),
			aborts: "-walk:A", after: lines("> S"), losses: lines("run of walk: it has become another kind of node"),
		},
		{
			name: "a RunOnce that only stands in the same place", old: tree.RunOnce(true, stepA), new: tree.RunOnce(true, stepB),
			after: lines("b:S > S"), losses: lines("memory of RunOnce: all under it has changed"),
		},
		{name: "a removed cooldown", old: tree.Cooldown(9*ms, stepA), new: stepA, after: lines("a:S > S"), losses: lines("memory of Cooldown: it is gone")},
	} {
		pc.check(t)
	}
}
