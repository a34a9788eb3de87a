package scenario_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
	"github.com/kaiware-bt/kaiware/tree/btxml/scenario"
)

func TestAnOutputOfATypeThatNoVocabularyHasTakesAValue(t *testing.T) {
	files := fstest.MapFS{"t.xml": {Data: []byte(`<root BTCPP_format="4"><BehaviorTree ID="Main"><Look prey="{prey}" pose="{pose}"/></BehaviorTree>
		<TreeNodesModel><Action ID="Look"><output_port name="prey" type="Entity"/><output_port name="pose" type="Pose2D"/></Action></TreeNodesModel></root>`)},
		"t.scenario": {Data: []byte(lines(`Look succeeds with prey=lamb pose=1;2 | expect prey == lamb && pose == '1;2'`))}}
	if err := run(&scenario.Suite{FS: files}); err != nil {
		t.Error(err)
	}
}

func TestAModelKeepsWhatTheGameKnowsOfItsValues(t *testing.T) {
	type (
		pace  float64
		flag  uint64
		stats struct {
			Damage int
			Mood   mood
			Home   *point
			Rests  []time.Duration
		}
	)
	r := game()
	btxml.Var(r, tree.NewVar("route", []int{0, 2, 3}))
	btxml.Var(r, tree.NewVar("stats", stats{Damage: 4, Mood: 1, Home: &point{Y: 0.5}, Rests: []time.Duration{time.Second}}))
	btxml.Var(r, tree.NewVar("words", []string{"a; b", " c"}))
	btxml.Enum(r, "Flag", map[string]flag{"high": 1<<60 + 1, "near": 1 << 60})
	btxml.Var(r, tree.NewVar("flag", flag(1<<60+1)))
	btxml.Var(r, tree.NewVar("pace", pace(0)))
	btxml.Type(r, "Pace", func(string) (pace, error) { return 9, nil })
	var written bytes.Buffer
	if err := r.WriteModel(&written); err != nil {
		t.Fatal(err)
	}
	for steps, want := range map[string]string{
		`expect hp == 15 && stats.damage == 4 && stats.mood == cross && stats.home.Y == 0.5 | expect Sleep has succeeded within 1s`: "<nil>",
		`expect name == 'Rexa; b c' && flag == high && flag != near`:                                                                "<nil>",
		`set pace = brisk | expect true`: `t.scenario:2:5: only the game can read "brisk" as a Pace`,
	} {
		files := folder(`<Sequence><ForEach items="{route}" into="{n}"><Script code="hp += n"/></ForEach>
			<ForEach items="{words}" into="{w}"><Script code="name += w"/></ForEach>
			<ForEach items="{stats.rests}" into="{d}"><Sleep msec="{d}"/></ForEach></Sequence>`, lines(steps))
		files["nodes.xml"].Data = written.Bytes()
		if err := run(withModel(files)); !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", steps, err, want)
		}
	}
}
