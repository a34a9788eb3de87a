// Package timeline keeps the latest of a stream of records.
package timeline

// A Timeline holds the latest records that were added to it.
type Timeline[R any] struct {
	// Limit is how many records it keeps. It may be changed at any time.
	Limit int

	records []R // up to twice Limit, so that old ones are dropped in batches
}

// Add appends a record.
func (t *Timeline[R]) Add(record R) {
	if len(t.records) >= 2*t.Limit {
		t.records = append(t.records[:0], t.Latest()...)
	}
	t.records = append(t.records, record)
}

// Latest returns the records, oldest first. The slice is valid until the next Add.
func (t *Timeline[R]) Latest() []R { return t.records[max(len(t.records)-t.Limit, 0):] }
