package engines

import (
	"fmt"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/bench/harness"
	"github.com/kaiware-bt/kaiware/bench/workload"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

var (
	arrived = tree.NewEvent[uint32]("arrived")
	docks   = tree.NewPool[uint32]("docks", workload.DockPlaces)
)

//go:noinline
func dockOf(c *tree.Context) uint32 {
	return tree.Component(c, workload.Body).Phase % workload.Docks(tree.Env[*workload.Crowd](c).Agents)
}

func (l leaves) compileCourier() (behavior, error) {
	main, err := tree.Compile(tree.Sequence(l.do(1), tree.WaitForEvent(arrived), tree.Claim(docks, dockOf, tree.Sleep(workload.DockTime)), l.do(2)))
	return behavior{main: main, beforeFrame: sendArrivals}, err
}

func (f treeFile) loadCourier() (behavior, error) {
	btxml.Event(f.nodes, arrived)
	btxml.Pool(f.nodes, docks)
	btxml.Sensor(f.nodes, "dock", dockOf)
	main, err := f.load(fmt.Sprintf(`<root BTCPP_format="4"><BehaviorTree ID="Main"><Sequence>
		<Do k="1" n="0"/>
		<WaitForEvent event="arrived"/>
		<Claim pool="docks" key="{dock}"><Sleep msec="%v"/></Claim>
		<Do k="2" n="0"/>
	</Sequence></BehaviorTree></root>`, workload.DockTime), "Main")
	return behavior{main: main, beforeFrame: sendArrivals}, err
}

// sendArrivals returns the game's part of a frame.
func sendArrivals(bt *systems.BehaviorSystem, crowd *workload.Crowd) func() {
	var couriers []donburi.Entity
	crowd.Each(func(e *donburi.Entry) { couriers = append(couriers, e.Entity()) })
	return func() {
		workload.Arrivals(len(couriers), crowd.Frame, func(i int) { arrived.Send(bt.AgentOf(couriers[i]), crowd.Frame) })
	}
}

// handWrittenCourier is the machine's version.
func handWrittenCourier(crowd *workload.Crowd) harness.Frame {
	var couriers, inOrder []*donburi.Entry
	crowd.Each(func(e *donburi.Entry) { couriers = append(couriers, e) })
	for _, i := range workload.CourierOrder(crowd.Agents) {
		inOrder = append(inOrder, couriers[i])
	}
	all := make([]workload.Dock, workload.Docks(crowd.Agents))
	return func() error {
		workload.Arrivals(len(couriers), crowd.Frame, func(i int) { machineState.Get(couriers[i]).errand.HasArrived = true })
		for _, e := range inOrder {
			machineState.Get(e).errand.Tick(func() *workload.BodyData { return workload.Body.Get(e) }, all)
		}
		return nil
	}
}
