package problem

import (
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Clean test data has no byte order mark and ends its lines with LF, so a file
// saved on Windows gives a program the same input. Binary data is left alone.

const blockSize = 256 * kib

func hasBOM(head []byte) bool {
	return bytes.HasPrefix(head, []byte("\xef\xbb\xbf")) ||
		bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff"))
}

func isBinary(head []byte) bool { return bytes.IndexByte(head, 0) >= 0 && !hasBOM(head) }

// fill reads as much of block as there is; at the end it returns nothing.
func fill(r io.Reader, block []byte) ([]byte, error) {
	n, err := io.ReadFull(r, block)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return block[:n], err
}

// isClean reports whether copyClean is sure to change nothing.
func isClean(r io.Reader, block []byte) (bool, error) {
	data, err := fill(r, block)
	if isBinary(data) || hasBOM(data) {
		return !hasBOM(data), err
	}
	for ; err == nil && len(data) > 0; data, err = fill(r, block) {
		if bytes.IndexByte(data, '\r') >= 0 {
			return false, nil
		}
	}
	return true, err
}

// copyClean copies test data, and reports its new size and whether a line ended in CR CR LF.
func copyClean(w io.Writer, r io.Reader, block []byte) (size int64, doubledCR bool, err error) {
	data, err := fill(r, block)
	binary := isBinary(data)
	if err == nil && hasBOM(data) {
		r = transform.NewReader(io.MultiReader(bytes.NewReader(bytes.Clone(data)), r), unicode.BOMOverride(transform.Nop))
		data, err = fill(r, block)
	}
	ends := lineEnds{bareCR: bytes.IndexByte(data, '\n') < 0 && bytes.IndexByte(bytes.TrimRight(data, "\r"), '\r') >= 0}
	for ; err == nil && len(data) > 0; data, err = fill(r, block) {
		if !binary {
			data = ends.convert(data)
		}
		if _, err := w.Write(data); err != nil {
			return size, false, err
		}
		size += int64(len(data))
	}
	return size, ends.doubled, err
}

// lineEnds turns the line ends of a stream into LF.
type lineEnds struct {
	bareCR  bool // the file ends its lines with CR alone
	held    int  // CRs whose next byte is yet to come
	doubled bool
	out     []byte
}

// convert returns the next part of the stream, valid until the next call.
func (l *lineEnds) convert(data []byte) []byte {
	if l.held == 0 && bytes.IndexByte(data, '\r') < 0 {
		return data
	}
	if l.bareCR {
		return bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	out := l.out[:0]
	for _, c := range data {
		switch {
		case c == '\r' && l.held < blockSize:
			l.held++
			continue
		case c == '\n':
			l.doubled = l.doubled || l.held > 1
			l.held = 0
		}
		for ; l.held > 0; l.held-- { // a CR within a line is data
			out = append(out, '\r')
		}
		out = append(out, c)
	}
	l.out = out
	return out
}
