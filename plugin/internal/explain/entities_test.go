package explain_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/plugin/internal/explain"
	"github.com/kaiware-bt/kaiware/tree"
)

func TestEntitiesInFindsAsManyAsFormatShows(t *testing.T) {
	e := donburi.Entity(7 << 32)
	for _, value := range []any{
		nil, e, &e, donburi.Null, uint64(e), struct{ hidden any }{e}, map[donburi.Entity]donburi.Entity{e: e},
		slices.Repeat([]donburi.Entity{e}, 20), [][][][]donburi.Entity{{{{e}}}}, [][][][][]donburi.Entity{{{{{e}}}}},
	} {
		if text, found := tree.Format(value), explain.EntitiesIn(value); len(found) != strings.Count(text, "#7") {
			t.Errorf("found %d in %s", len(found), text)
		}
	}
}
