package game

import "image"

// paths finds ways around walls. It fills a cache, so leaves must not use it:
// with workers, several of them run at once.
type paths struct {
	level *Level
	next  map[image.Point]map[image.Point]image.Point // by goal, the tile to go to from each tile
}

func newPaths(level *Level) *paths {
	return &paths{level: level, next: map[image.Point]map[image.Point]image.Point{}}
}

// toward returns the point that a body should head for, on its way to a goal.
func (p *paths) toward(body, goal Vec) Vec {
	if p.isStraight(body, goal) {
		return goal
	}
	end := tileOf(goal)
	if p.next[end] == nil {
		p.next[end] = p.search(end)
	}
	tile, found := p.next[end][tileOf(body)]
	if !found {
		return body
	}
	return At(tile.X, tile.Y)
}

func (p *paths) isStraight(body, goal Vec) bool {
	for _, corner := range bodyCorners {
		if !p.level.isClear(body.Add(corner), goal.Add(corner)) {
			return false
		}
	}
	return true
}

// search goes breadth first from a goal, and notes the way back from each tile.
func (p *paths) search(goal image.Point) map[image.Point]image.Point {
	next := map[image.Point]image.Point{goal: goal}
	for queue := []image.Point{goal}; len(queue) > 0; queue = queue[1:] {
		for _, side := range [...]image.Point{{X: 1}, {X: -1}, {Y: 1}, {Y: -1}} {
			tile := queue[0].Add(side)
			if _, seen := next[tile]; !seen && !p.level.isSolid(tile) {
				next[tile] = queue[0]
				queue = append(queue, tile)
			}
		}
	}
	return next
}
