package scenario_test

import (
	"testing"
	"testing/fstest"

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
