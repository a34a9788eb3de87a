package main

import (
	"path/filepath"
	"strings"
	"testing"
)

func guardProject(t *testing.T) {
	project(t, map[string]string{
		"ai/nodes.xml":         file(`<TreeNodesModel><Action ID="Walk"/><Condition ID="Sees"/></TreeNodesModel>`),
		"ai/npc/guard.xml":     file(treeOf(`<Fallback><Sees/><SubTree ID="Round"/></Fallback>`)),
		"ai/lib/round.xml":     file(`<BehaviorTree ID="Round"><Walk/></BehaviorTree>`),
		"ai/idle.xml":          file(treeOf(`<Walk name="untested"/>`)),
		"ai/.old/bad.scenario": "nonsense",
		"ai/npc/guard.scenario": "scenario it walks\nexpect Walk is running\n" +
			"scenario it sees\nSees succeeds\nexpect Walk has not run\n",
		"bad/slip.scenario":  "scenario s\nwait 2\n",
		"bad/wrong.scenario": "tree ../ai/idle.xml\nscenario it stops\nexpect Walk has succeeded\nscenario it goes\nexpect Walk has run",
	})
}

func TestTest(t *testing.T) {
	guardProject(t)
	const (
		passed   = "ok  \tai/npc/guard.scenario\t2 passed\n"
		coverage = "ai/idle.xml:3:1: Walk \"untested\" never ran\ncoverage: 83.3% (4 of 5 nodes ran, 1 of 1 tests gave both answers)\n"
	)
	for _, c := range []struct {
		args   string
		status int
		want   string
	}{
		{"ai", 0, passed},
		{"ai/npc", 0, passed},
		{"ai/npc/guard.scenario", 0, passed},
		{"ai/ -cover", 0, passed + coverage},
		{"ai -min 83.3", 0, passed + coverage},
		{"ai -min 84", 1, passed + coverage + "the coverage is below 84%\nFAIL\n"},
		{"ai -v -run sees", 0, "--- PASS: it sees\nok  \tai/npc/guard.scenario\t1 passed\n"},
		{"ai/npc/guard.scenario -model ai/nodes.xml -min 100", 0, passed + "coverage: 100.0% (4 of 4 nodes ran, 1 of 1 tests gave both answers)\n"},
		{"bad -model ai/nodes.xml", 1, "bad/slip.scenario:2:6: \"2\" is no length of time; write it as in 2s, 1.5s or 300ms\nFAIL\tbad/slip.scenario\n" +
			"--- FAIL: it stops\n    bad/wrong.scenario:3:8: expected Walk has succeeded, but it never has\n" +
			"        running: Walk \"untested\" at ai/idle.xml:3\nFAIL\tbad/wrong.scenario\t1 of 2 failed\nFAIL\n"},
	} {
		if got, _ := bt(t, c.status, strings.Fields("test -folder ai/lib "+c.args)...); filepath.ToSlash(got) != c.want {
			t.Errorf("bt test %s prints\n%s\nwant\n%s", c.args, got, c.want)
		}
	}
}

func TestATestOfNothingFails(t *testing.T) {
	guardProject(t)
	for args, want := range map[string]string{
		"ai/lib":        "no file in ai/lib/ has a name that ends in .scenario",
		"ai/none":       "there is no folder or file ai/none",
		"ai/idle.xml":   "cannot test ai/idle.xml; give a folder",
		"ai -run flies": `no scenario's title matches "flies"`,
	} {
		_, stderr := bt(t, 1, strings.Fields("test "+args)...)
		contains(t, filepath.ToSlash(stderr), want)
	}
	for _, args := range []string{"", "ai -min 101", "ai -min NaN", "ai -run ("} {
		bt(t, 2, strings.Fields("test "+args)...)
	}
}
