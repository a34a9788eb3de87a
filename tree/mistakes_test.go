package tree_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/systems/bttest"
	"github.com/kaiware-bt/kaiware/tree"
)

func checkErrorSays(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func TestDurationWithoutAUnitIsRefused(t *testing.T) {
	leaf := tree.AlwaysSuccess()
	for _, node := range []tree.Node{tree.Sleep(5), tree.Timeout(5, leaf), tree.Cooldown(5, leaf), tree.RandomSleep(time.Second, 5)} {
		_, err := tree.Compile(node)
		checkErrorSays(t, err, "the duration 5 has no unit; write, say, 5*time.Second")
	}
	if _, err := tree.Compile(tree.Sequence(tree.Sleep(0), tree.Sleep(5*time.Nanosecond))); err != nil {
		t.Error(err)
	}
}

func TestOtherwiseMustComeLast(t *testing.T) {
	leaf := tree.AlwaysSuccess()
	_, err := tree.Compile(tree.Priority(tree.Otherwise(leaf).Named("idle"), tree.Case(true, leaf)))
	checkErrorSays(t, err, "Priority: has cases after its Otherwise")
}

func TestNamesakeOfAVariableIsPointedOut(t *testing.T) {
	agent := bttest.New(t, tree.AlwaysSuccess().Uses(tree.NewVar("hp", 3))).Agent()
	mistaken := tree.NewVar("hp", 0.5)
	const want = `variable "hp" is an agent's int with default 3, not an agent's float64`
	_, err := mistaken.Read(agent)
	checkErrorSays(t, err, want)
	checkErrorSays(t, mistaken.Write(agent, 1), want)
	checkErrorSays(t, faultOf(t, func(c *tree.Context) { mistaken.Get(c) }, tree.NewVar("hp", 3)), want)
}

// faultOf returns the cause of the error that a hook gives, without the stack.
func faultOf(t *testing.T, hook func(*tree.Context), uses ...tree.Declaration) (cause error) {
	t.Helper()
	config := systems.Config{OnError: func(err error) { cause = errors.Unwrap(err) }}
	bttest.NewWith(t, config, tree.Script(hook).Uses(uses...)).Tick()
	return cause
}

func TestMissingComponentIsPointedOut(t *testing.T) {
	const hint = "does the entity have that component?"
	health := donburi.NewComponentType[int]()
	checkErrorSays(t, faultOf(t, func(c *tree.Context) { health.Get(c.Entry()) }), hint)
	checkErrorSays(t, faultOf(t, func(c *tree.Context) { health.SetValue(c.Entry(), 1) }), hint)
	checkErrorSays(t, faultOf(t, func(c *tree.Context) { tree.Component(c, health) }), hint)
	if err := faultOf(t, func(*tree.Context) { panic("oops") }); err == nil || err.Error() != "panic: oops" {
		t.Errorf("another panic gave %v", err)
	}
}

func TestZeroNodeRefIsEmpty(t *testing.T) {
	var n tree.NodeRef
	if n.Index() != -1 || n.Size() != 0 || n.Depth() != 0 || !n.Parent().IsZero() {
		t.Errorf("got index %d, size %d, depth %d and parent %q", n.Index(), n.Size(), n.Depth(), n.Parent())
	}
	if text := n.Name() + n.Label() + n.Path() + n.String() + strings.Join(n.Params(), ""); text != "" {
		t.Errorf("got the text %q", text)
	}
}

func TestAgentHasAnEntryOnlyWhileItReachesSomebody(t *testing.T) {
	for name, end := range map[string]func(*bttest.Harness){
		"removed": func(h *bttest.Harness) { h.Entry().Remove(); h.World().Create(components.BTAgent) },
		"closed":  func(h *bttest.Harness) { h.System().Close() },
	} {
		h := bttest.New(t, tree.AlwaysSuccess())
		if entry, ok := h.Agent().Entry(); !ok || entry != h.Entry() {
			t.Errorf("got %v, %v for a live agent", entry, ok)
		}
		end(h)
		if entry, ok := h.Agent().Entry(); ok || entry != nil {
			t.Errorf("%s: it still has an entry", name)
		}
	}
	if _, ok := (tree.Agent{}).Entry(); ok {
		t.Error("the zero Agent has an entry")
	}
}
