package workbench

import (
	"net/http"
	"slices"
	"strconv"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/plugin/internal/explain"
)

// An agentID is a whole entity: its version, above the id that people see as its number and that donburi
// uses again. It fits the 53 bits of a page's numbers. Zero is nobody.
type agentID uint64

const numberBits = 29

func agentIDOf(e donburi.Entity) agentID { return agentID(e.Version())<<numberBits | agentID(e.Id()) }

func (a agentID) number() agentID { return a & (1<<numberBits - 1) }

// String returns what tree.Format does for the entity.
func (a agentID) String() string { return "#" + strconv.FormatUint(uint64(a.number()), 10) }

// agentsIn returns the entities in a value, sorted, so that a page can tell whom a number in its text means.
func agentsIn(value any) (agents []agentID) {
	for _, e := range explain.EntitiesIn(value) {
		agents = append(agents, agentIDOf(e))
	}
	slices.Sort(agents)
	return slices.Compact(agents)
}

// agentNumbered returns the agent that has the number of an agentID now.
func (s *system) agentNumbered(like agentID) (donburi.Entity, error) {
	for _, e := range s.probe.Agents() {
		if agentIDOf(e).number() == like.number() {
			return e, nil
		}
	}
	return donburi.Null, refuse(http.StatusNotFound, "there is no agent %v", like)
}
