// Package splice sends a page that many readers share, but for a few bytes, without compressing it for each.
package splice

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"hash/crc32"
	"io"
	"math"
	"net"
	"slices"
	"sync"

	"github.com/gofiber/fiber/v2"

	"gavel/web/route"
)

// Piece is part of a page. Deflate blocks that end on a byte can be strung together, so
// a piece that many readers share is compressed once, and the others are sent as they are.
type Piece struct{ plain, deflated []byte }

// pieceSize is small enough that little is lost when a reader's own row breaks a piece up.
const pieceSize = 4 << 10

var deflater struct {
	sync.Mutex
	*flate.Writer
}

// Plain is a piece that is sent as it is.
func Plain(text []byte) Piece { return Piece{plain: text} }

// Deflate cuts a text into compressed pieces.
func Deflate(text []byte) (pieces []Piece) {
	deflater.Lock()
	defer deflater.Unlock()
	if deflater.Writer == nil {
		deflater.Writer, _ = flate.NewWriter(io.Discard, flate.BestSpeed) // the level is valid
	}
	for plain := range slices.Chunk(text, pieceSize) {
		var out bytes.Buffer // which cannot fail
		deflater.Reset(&out)
		_, _ = deflater.Write(plain)
		_ = deflater.Flush()
		pieces = append(pieces, Piece{plain, out.Bytes()})
	}
	return pieces
}

// InsertAt puts text at an offset of what Deflate was given.
func InsertAt(pieces []Piece, offset int, text []byte) []Piece {
	i, at := offset/pieceSize, offset%pieceSize
	return slices.Concat(pieces[:i], []Piece{{plain: pieces[i].plain[:at]}, {plain: text}, {plain: pieces[i].plain[at:]}}, pieces[i+1:])
}

// gzipPieces lists the bytes of a gzip file, as RFC 1951 and RFC 1952 lay it out.
func gzipPieces(pieces []Piece) net.Buffers {
	const header, lastBlock = "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff", "\x01\x00\x00\xff\xff"
	out, little := append(make(net.Buffers, 0, 2*len(pieces)+2), []byte(header)), binary.LittleEndian
	var sum, size uint32
	for _, p := range pieces {
		sum, size = crc32.Update(sum, crc32.IEEETable, p.plain), size+uint32(len(p.plain))
		if p.deflated != nil {
			out = append(out, p.deflated)
			continue
		}
		for stored := range slices.Chunk(p.plain, math.MaxUint16) {
			length := uint16(len(stored))
			out = append(out, little.AppendUint16(little.AppendUint16([]byte{0}, length), ^length), stored)
		}
	}
	return append(out, little.AppendUint32(little.AppendUint32([]byte(lastBlock), sum), size))
}

// Send copies nothing, so a slow reader holds no buffer of a page's size.
func Send(r *route.Request, pieces []Piece) error {
	var body net.Buffers
	if r.Vary(fiber.HeaderAcceptEncoding); r.Request().Header.HasAcceptEncoding("gzip") {
		r.Set(fiber.HeaderContentEncoding, "gzip")
		body = gzipPieces(pieces)
	} else {
		for _, p := range pieces {
			body = append(body, p.plain)
		}
	}
	size := 0
	for _, part := range body {
		size += len(part)
	}
	return r.Type("html", "utf-8").SendStream(&body, size)
}
