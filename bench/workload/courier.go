package workload

import "time"

// The numbers of the courier workload.
const (
	DockPlaces = 2
	DockTime   = dockFrames * time.Second / frameRate

	dockFrames  = 3
	arriveEvery = 16
)

// Docks returns how many keys the couriers of a crowd claim.
func Docks(agents int) uint32 { return uint32(max(agents/8, 1)) }

// Arrivals calls arrive with the index of each courier that arrives before a frame.
func Arrivals(agents int, frame uint32, arrive func(courier int)) {
	for i := int(frame % arriveEvery); i < agents; i += arriveEvery {
		arrive(i)
	}
}

// CourierOrder returns the indices of the couriers in the order of their ticks. Those who arrive before
// the first frame come first, since an agent joins when it is first sent an event.
func CourierOrder(agents int) (order []int) {
	Arrivals(agents, 0, func(i int) { order = append(order, i) })
	for i := range agents {
		if i%arriveEvery != 0 {
			order = append(order, i)
		}
	}
	return order
}

// An Errand is one courier's progress, for code that is written by hand.
type Errand struct {
	HasArrived bool // the game sets it

	stage stage
	left  uint8 // frames at the dock
}

type stage uint8

const (
	starting stage = iota
	travelling
	queuing
	admitted
	unloading
)

// A Dock is the places of one key.
type Dock struct {
	taken int
	queue []*Errand
}

// Tick does one frame of a courier. It asks for the Body only when it needs that.
func (e *Errand) Tick(body func() *BodyData, docks []Dock) {
	hasArrived := e.HasArrived
	if e.HasArrived = false; e.stage == starting {
		body().Record(1)
		e.stage = travelling
	}
	if e.stage == travelling && hasArrived {
		if dock := &docks[int(body().Phase)%len(docks)]; dock.taken < DockPlaces {
			dock.taken, e.stage = dock.taken+1, admitted
		} else {
			dock.queue, e.stage = append(dock.queue, e), queuing
		}
	}
	switch {
	case e.stage == admitted:
		e.stage, e.left = unloading, dockFrames
	case e.stage == unloading && e.left > 1:
		e.left--
	case e.stage == unloading:
		b := body()
		docks[int(b.Phase)%len(docks)].leave()
		b.Record(2)
		e.stage = starting
	}
}

func (d *Dock) leave() {
	if len(d.queue) == 0 {
		d.taken--
		return
	}
	d.queue[0].stage = admitted
	d.queue = d.queue[:copy(d.queue, d.queue[1:])]
}

// courierChecksum is the reference for courier.
func courierChecksum(agents, frames int) (total uint32) {
	bodies, errands, docks := make([]BodyData, agents), make([]Errand, agents), make([]Dock, Docks(agents))
	for i := range bodies {
		bodies[i].Phase = phase(i)
	}
	order := CourierOrder(agents)
	for frame := range uint32(frames) {
		Arrivals(agents, frame, func(i int) { errands[i].HasArrived = true })
		for _, i := range order {
			errands[i].Tick(func() *BodyData { return &bodies[i] }, docks)
		}
	}
	for _, b := range bodies {
		total += b.Sum
	}
	return total
}
