package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/yohamta/donburi"
)

// ErrDamaged says that data cannot have come from a Writer.
var ErrDamaged = errors.New("the save is damaged")

// A Writer appends values to a buffer. It keeps the first error.
type Writer struct {
	Buf []byte
	Err error

	// Entity, if not nil, translates the values of that type.
	Entity func(donburi.Entity) donburi.Entity

	depth int
}

// Fail notes an error, unless there is one already.
func (w *Writer) Fail(err error) {
	if w.Err == nil {
		w.Err = err
	}
}

// Uint writes a varint.
func (w *Writer) Uint(x uint64) { w.Buf = binary.AppendUvarint(w.Buf, x) }

// Int writes a zigzag varint.
func (w *Writer) Int(x int64) { w.Uint(uint64(x<<1 ^ x>>63)) }

// Count writes a length or an index.
func (w *Writer) Count(n int) { w.Uint(uint64(n)) }

// Bool writes a byte, 0 or 1.
func (w *Writer) Bool(b bool) {
	var x byte
	if b {
		x = 1
	}
	w.Buf = append(w.Buf, x)
}

// Word writes eight little-endian bytes.
func (w *Writer) Word(x uint64) { w.Buf = binary.LittleEndian.AppendUint64(w.Buf, x) }

// Text writes a length and a string.
func (w *Writer) Text(s string) {
	w.Count(len(s))
	w.Buf = append(w.Buf, s...)
}

// Bytes writes a length and bytes.
func (w *Writer) Bytes(b []byte) {
	w.Count(len(b))
	w.Buf = append(w.Buf, b...)
}

// Begin starts a section, which has a length before it as Bytes writes. Pass the result to End.
func (w *Writer) Begin() int {
	w.Buf = append(w.Buf, 0)
	return len(w.Buf)
}

// End fills in the length of a section.
func (w *Writer) End(start int) {
	if w.Buf[start-1] = byte(len(w.Buf) - start); len(w.Buf)-start >= 0x80 {
		w.endLong(start)
	}
}

func (w *Writer) endLong(start int) {
	var length [binary.MaxVarintLen64]byte
	n := binary.PutUvarint(length[:], uint64(len(w.Buf)-start))
	w.Buf[start-1] = length[0]
	w.Buf = slices.Insert(w.Buf, start, length[1:n]...)
}

// A Reader takes values off the front of a buffer. It keeps the first error, and
// after that reads zeros.
type Reader struct {
	Buf []byte
	Err error

	// Time, unless it is nil, and Entity translate the values of those types.
	Time   func(int64) int64
	Entity func(donburi.Entity) donburi.Entity

	depth int
}

// Fail notes an error, unless there is one already.
func (r *Reader) Fail(err error) {
	if r.Err == nil {
		r.Err = err
	}
	r.Buf = nil
}

// Check fails the reader with ErrDamaged unless ok. It reports whether the reader is still free of errors.
func (r *Reader) Check(ok bool, what string) bool {
	if !ok {
		r.damaged(what)
	}
	return r.Err == nil
}

func (r *Reader) damaged(what string) {
	if r.Err == nil {
		r.Fail(fmt.Errorf("%w: %s", ErrDamaged, what))
	}
}

// Uint reads a varint.
func (r *Reader) Uint() uint64 {
	if len(r.Buf) > 0 && r.Buf[0] < 0x80 { // as most are
		x := r.Buf[0]
		r.Buf = r.Buf[1:]
		return uint64(x)
	}
	x, n := binary.Uvarint(r.Buf)
	if n <= 0 {
		r.Check(false, "a number is cut short or too long")
		return 0
	}
	r.Buf = r.Buf[n:]
	return x
}

// Int reads a zigzag varint.
func (r *Reader) Int() int64 {
	x := r.Uint()
	return int64(x>>1) ^ -int64(x&1)
}

// Below reads a number, and fails the reader unless it is less than limit. what names the number in the error.
func (r *Reader) Below(limit int, what string) int {
	if len(r.Buf) > 0 && int(r.Buf[0]) < min(limit, 0x80) { // as most are
		x := r.Buf[0]
		r.Buf = r.Buf[1:]
		return int(x)
	}
	x := r.Uint()
	if x >= uint64(limit) {
		r.Check(false, what+" is out of range")
		return 0
	}
	return int(x)
}

// Count reads a number of things that follow, each of at least one byte.
func (r *Reader) Count() int {
	n := r.Uint()
	if !r.Check(n <= uint64(len(r.Buf)), "a length runs past the end") {
		return 0
	}
	return int(n)
}

// Bool reads a byte, 0 or 1.
func (r *Reader) Bool() bool { return !r.Accept(0) && r.Below(2, "a flag") == 1 }

// Accept reads the next byte if it is b, and reports whether it was.
func (r *Reader) Accept(b byte) bool {
	if len(r.Buf) > 0 && r.Buf[0] == b {
		r.Buf = r.Buf[1:]
		return true
	}
	return false
}

// take returns the next n bytes, or zeros if there are too few. n is small.
func (r *Reader) take(n int) []byte {
	if !r.Check(n <= len(r.Buf), "it is cut short") {
		return make([]byte, n)
	}
	b := r.Buf[:n:n]
	r.Buf = r.Buf[n:]
	return b
}

// Word reads eight little-endian bytes.
func (r *Reader) Word() uint64 { return binary.LittleEndian.Uint64(r.take(8)) }

// Bytes reads a length and bytes, which it does not copy.
func (r *Reader) Bytes() []byte { return r.take(r.Count()) }

// Text reads a length and a string.
func (r *Reader) Text() string { return string(r.Bytes()) }

// Begin narrows the reader to a section. Pass its result to End.
func (r *Reader) Begin() (rest []byte) {
	n := r.Count()
	rest, r.Buf = r.Buf[n:], r.Buf[:n]
	return rest
}

// End leaves a section, which must have been read to its end.
func (r *Reader) End(rest []byte) {
	if r.Check(len(r.Buf) == 0, "a section is longer than its contents") {
		r.Buf = rest
	}
}
