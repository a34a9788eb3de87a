//go:build release

package nodes

func unreleasedRows() []row { return nil }
