package tree

// The built-in node that docs/contributing.md shows how to add.

// Alternate runs first, then second, then first again, each as soon as the other has
// succeeded. It passes on any other result, and succeeds after so many turns.
func Alternate[N IntParam](turns N, first, second Node) Node {
	var limit param[int]
	s := controlSpec("Alternate", control{
		start: func(c *Context) move {
			left := limit.get(c)
			if left <= 0 {
				return returning(Success)
			}
			*newData[int](c) = left
			return toChild(0)
		},
		childEnded: func(c *Context, child int, result Status, _ bool) move {
			left := dataOf[int](c)
			*left--
			if result != Success || *left == 0 {
				return returning(result)
			}
			return toChild(1 - child)
		},
	})
	keepData[int](s, nil)
	limit, s.children = newParam[int](s, turns, nil), []Node{first, second}
	return s.node()
}
