package splice

import (
	"bytes"
	"compress/gzip"
	"io"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestPiecesMakeOneGzipFile(t *testing.T) {
	text := func(t *rapid.T, name string) []byte {
		return bytes.Repeat(rapid.SliceOfN(rapid.Byte(), 1, 40).Draw(t, name), rapid.IntRange(1, 3000).Draw(t, "times"))
	}
	rapid.Check(t, func(t *rapid.T) {
		shared, own := text(t, "shared"), text(t, "own")
		at := rapid.IntRange(0, len(shared)-1).Draw(t, "at")
		file := gzipPieces(InsertAt(Deflate(shared), at, own))
		r, err := gzip.NewReader(&file)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := io.ReadAll(r); err != nil || !bytes.Equal(got, slices.Concat(shared[:at], own, shared[at:])) {
			t.Fatalf("the text differs (%v)", err)
		}
	})
}
