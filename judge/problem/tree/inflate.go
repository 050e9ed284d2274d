package tree

import (
	"bufio"
	"io"
	"io/fs"
	"sync"

	"github.com/klauspost/compress/flate"
)

// inflater is reused, since making one takes longer than unpacking a small test.
type inflater struct {
	packed *bufio.Reader
	plain  io.Reader
}

var inflaters = sync.Pool{New: func() any {
	packed := bufio.NewReaderSize(nil, 32<<10)
	return &inflater{packed, flate.NewReader(packed)}
}}

// inflating has an inflater until it is closed.
type inflating struct{ *inflater }

func inflate(packed io.Reader) io.ReadCloser {
	i := inflaters.Get().(*inflater)
	i.packed.Reset(packed)
	_ = i.plain.(flate.Resetter).Reset(i.packed, nil) // it cannot fail
	return &inflating{i}
}

func (f *inflating) Read(p []byte) (int, error) {
	if f.inflater == nil {
		return 0, fs.ErrClosed
	}
	return f.plain.Read(p)
}

func (f *inflating) Close() error {
	if f.inflater != nil {
		f.packed.Reset(nil)
		inflaters.Put(f.inflater)
		f.inflater = nil
	}
	return nil
}
