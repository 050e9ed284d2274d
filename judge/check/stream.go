package check

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"
)

const (
	// bufferSize takes all that a pipe holds in one read.
	bufferSize = 64<<10 + shortToken + lookBack
	// lookBack is how much consumed text stays in the buffer, for messages.
	lookBack = 2 * excerptSize
	// endOfFile is what peek returns in place of a byte.
	endOfFile = -1
)

// stream is a window that slides over a file.
type stream struct {
	reader    io.Reader
	err       error // why the reader has no more
	next, end int   // the bounds of the unread bytes in buffer
	linesGone int   // newlines that have left the buffer
	buffer    [bufferSize]byte
}

func (s *stream) open(r io.Reader) {
	s.reader, s.err, s.next, s.end, s.linesGone = r, nil, 0, 0, 0
}

func (s *stream) failure(name string) error {
	if s.err == nil || errors.Is(s.err, io.EOF) {
		return nil
	}
	return fmt.Errorf("reading the %s: %w", name, s.err)
}

// fill reads more bytes, if there are any. It invalidates earlier slices.
func (s *stream) fill() bool {
	if s.err != nil {
		return false
	}
	if gone := s.next - lookBack; gone > 0 {
		s.linesGone += bytes.Count(s.buffer[:gone], []byte{'\n'})
		s.end = copy(s.buffer[:], s.buffer[gone:s.end])
		s.next = lookBack
	}
	n := 0
	for n == 0 && s.err == nil {
		n, s.err = s.reader.Read(s.buffer[s.end:])
	}
	s.end += n
	return n > 0
}

// window returns the unread bytes at hand. It is empty only at the end.
func (s *stream) window() []byte {
	if s.next == s.end {
		s.fill()
	}
	return s.buffer[s.next:s.end]
}

// ahead returns the next n bytes, or fewer at the end, without consuming them.
func (s *stream) ahead(n int) []byte {
	for s.end-s.next < n && s.fill() {
	}
	return s.buffer[s.next:min(s.next+n, s.end)]
}

func (s *stream) peek() int {
	if s.next == s.end && !s.fill() {
		return endOfFile
	}
	return int(s.buffer[s.next])
}

// takeNewline consumes a newline, if one comes next.
func (s *stream) takeNewline() bool {
	found := s.peek() == '\n'
	if found {
		s.next++
	}
	return found
}

// skip consumes a run of bytes from the set, and reports whether there was one.
func (s *stream) skip(set *byteSet) (skipped bool) {
	for {
		window, n := s.buffer[s.next:s.end], 0
		for n < len(window) && set[window[n]] {
			n++
		}
		s.next += n
		skipped = skipped || n > 0
		if n < len(window) || !s.fill() {
			return skipped
		}
	}
}

func (s *stream) skipBOM() bool {
	const mark = "\ufeff"
	found := string(s.ahead(len(mark))) == mark
	if found {
		s.next += len(mark)
	}
	return found
}

// line is the number of the line that the next byte is on.
func (s *stream) line() int {
	return 1 + s.linesGone + bytes.Count(s.buffer[:s.next], []byte{'\n'})
}

// byteSet is a set of white space bytes; none is above the space.
type byteSet [256]bool

func setOf(members string) *byteSet {
	var set byteSet
	for _, b := range []byte(members) {
		set[b] = true
	}
	return &set
}

var (
	whiteSpace   = setOf(" \t\n\v\f\r")
	testlibSpace = setOf(" \t\n\r")
)

const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
)

func eightBytes(b []byte) uint64 { return binary.LittleEndian.Uint64(b) }

// before returns the text up to the first member of the set, or all of it.
func (set *byteSet) before(text []byte) []byte {
	i := 0
	for i+8 <= len(text) {
		word := eightBytes(text[i:])
		low := (word - (' '+1)*eachByte) &^ word & highBits
		if low == 0 {
			i += 8
			continue
		}
		i += bits.TrailingZeros64(low) / 8
		if set[text[i]] {
			return text[:i]
		}
		i++
	}
	for i < len(text) && !set[text[i]] {
		i++
	}
	return text[:i]
}

// through returns the text up to and with the last member of the set.
func (set *byteSet) through(text []byte) []byte {
	for len(text) > 0 && !set[text[len(text)-1]] {
		text = text[:len(text)-1]
	}
	return text
}
