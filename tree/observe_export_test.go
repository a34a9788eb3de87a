package tree

// IsTraced reports whether the current tick takes the slow path.
func (c *Context) IsTraced() bool { return c.is(traced) }

// Watches returns how many histories the runner holds.
func (p Probe) Watches() int { return len(p.runner.observers.byEntity) }
