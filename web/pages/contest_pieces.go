package pages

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

// piece is part of a page. Deflate blocks that end on a byte can be strung together, so
// a piece that many readers share is compressed once, and the others are sent as they are.
type piece struct{ plain, deflated []byte }

// pieceSize is small enough that little is lost when a reader's own row breaks a piece up.
const pieceSize = 4 << 10

var deflater struct {
	sync.Mutex
	*flate.Writer
}

func deflatePieces(text []byte) (pieces []piece) {
	deflater.Lock()
	defer deflater.Unlock()
	if deflater.Writer == nil {
		deflater.Writer = must(flate.NewWriter(io.Discard, flate.BestSpeed))
	}
	for plain := range slices.Chunk(text, pieceSize) {
		var out bytes.Buffer // which cannot fail
		deflater.Reset(&out)
		_, _ = deflater.Write(plain)
		_ = deflater.Flush()
		pieces = append(pieces, piece{plain, out.Bytes()})
	}
	return pieces
}

// insertAt puts text at an offset of what deflatePieces was given.
func insertAt(pieces []piece, offset int, text []byte) []piece {
	i, at := offset/pieceSize, offset%pieceSize
	return slices.Concat(pieces[:i], []piece{{plain: pieces[i].plain[:at]}, {plain: text}, {plain: pieces[i].plain[at:]}}, pieces[i+1:])
}

// gzipPieces lists the bytes of a gzip file, as RFC 1951 and RFC 1952 lay it out.
func gzipPieces(pieces []piece) net.Buffers {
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

// sendPieces copies nothing, so a slow reader holds no buffer of a page's size.
func sendPieces(r *route.Request, pieces []piece) error {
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

// memo remembers what was made for a key, and makes one value at a time. When it holds limit values, it forgets them all.
type memo[K comparable, V any] struct {
	mu   sync.Mutex
	made map[K]V
}

func (m *memo[K, V]) get(key K, limit int, build func() (V, error)) (V, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if value, known := m.made[key]; known {
		return value, nil
	}
	value, err := build()
	if err == nil {
		if m.made == nil || len(m.made) >= limit {
			m.made = map[K]V{}
		}
		m.made[key] = value
	}
	return value, err
}
