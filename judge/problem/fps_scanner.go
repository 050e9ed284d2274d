package problem

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"html"
	"io"
	"regexp"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxTagSize  = 1 * mib
	maxXMLDepth = 100

	cdataStart = "<![CDATA["
	cdataEnd   = "]]>"
)

// xmlScanner streams XML. It leaves the tags to encoding/xml but reads the text
// between them itself: that package holds each text in memory, where here one
// may be a test of a gigabyte, and it refuses the control bytes of real tests.
// No entity is ever resolved beyond the standard ones.
type xmlScanner struct {
	in   *bufio.Reader
	tags *xml.Decoder
	// tag counts the bytes of the tag being read, and last holds its final two.
	tag  int
	last [2]byte

	depth   int
	inCDATA bool
	text    []byte // read and not yet taken; may lie in the buffer of in
}

var declaredEncoding = regexp.MustCompile(`^\s*<\?xml[^>]*encoding\s*=\s*["']([^"']+)`)

func newXMLScanner(r io.Reader) (*xmlScanner, error) {
	in := bufio.NewReaderSize(r, blockSize)
	head, _ := in.Peek(256) // a fault shows again on the next read
	if hasBOM(head) {
		in = bufio.NewReaderSize(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), blockSize)
	} else if m := declaredEncoding.FindSubmatch(head); m != nil {
		encoding, err := htmlindex.Get(string(m[1]))
		if err != nil {
			return nil, fmt.Errorf("the encoding %s is unknown", m[1])
		}
		// A declaration that reads as ASCII is not in UTF-16, whatever it says.
		if name, _ := htmlindex.Name(encoding); name[:3] != "utf" {
			in = bufio.NewReaderSize(encoding.NewDecoder().Reader(in), blockSize)
		}
	}
	s := &xmlScanner{in: in}
	s.tags = xml.NewDecoder(s)
	s.tags.CharsetReader = alreadyDecoded
	return s, nil
}

// ReadByte serves the tag decoder, which therefore reads nothing ahead.
func (s *xmlScanner) ReadByte() (byte, error) {
	if s.tag++; s.tag > maxTagSize {
		return 0, fmt.Errorf("a tag or comment is longer than %d MiB", maxTagSize/mib)
	}
	c, err := s.in.ReadByte()
	s.last = [2]byte{s.last[1], c}
	return c, err
}

// Read returns the text up to the next tag, and then io.EOF.
func (s *xmlScanner) Read(p []byte) (int, error) {
	for len(s.text) == 0 {
		if err := s.scanText(); err != nil {
			return 0, err
		}
	}
	n := copy(p, s.text)
	s.text = s.text[n:]
	return n, nil
}

var errCutOff = errors.New("the XML ends too early")

func (s *xmlScanner) scanText() error {
	if string(s.last[:]) == "/>" {
		return io.EOF // an empty element, whose end the decoder still has to give
	}
	const longestEntity = 32
	window, err := s.in.Peek(max(s.in.Buffered(), longestEntity))
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	used := 0
	switch {
	case s.inCDATA:
		end := bytes.Index(window, []byte(cdataEnd))
		if end < 0 && err != nil {
			return errCutOff
		}
		if s.inCDATA = end < 0; s.inCDATA {
			end = len(window) - len(cdataEnd) + 1
		} else {
			used = len(cdataEnd)
		}
		s.text = window[:end]
		used += end
	case bytes.HasPrefix(window, []byte(cdataStart)):
		s.inCDATA, used = true, len(cdataStart)
	case len(window) == 0 || window[0] == '<':
		return io.EOF
	default:
		if used = bytes.IndexByte(window, '<'); used < 0 {
			used = len(window)
			if cut := bytes.LastIndexByte(window, '&'); cut > 0 && len(window)-cut < longestEntity {
				used = cut // the entity may go on past the window
			}
		}
		s.text = []byte(html.UnescapeString(string(window[:used])))
	}
	_, err = s.in.Discard(used)
	return err
}

// next passes over any text and returns the next tag, comment or declaration.
func (s *xmlScanner) next() (xml.Token, error) {
	if _, err := io.Copy(io.Discard, s); err != nil {
		return nil, err
	}
	s.tag, s.last = 0, [2]byte{}
	token, err := s.tags.Token()
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok { // its line number leaves out the text
		err = errors.New("the XML is malformed: " + syntax.Msg)
	} else if errors.Is(err, io.EOF) {
		err = errCutOff
	}
	switch token.(type) {
	case xml.StartElement:
		if s.depth++; s.depth > maxXMLDepth {
			return nil, fmt.Errorf("elements are nested more than %d deep", maxXMLDepth)
		}
	case xml.EndElement:
		s.depth--
	}
	return token, err
}

// children calls visit at the start of each child of the current element, until
// that element ends or visit says to stop. What visit leaves unread is skipped.
func (s *xmlScanner) children(visit func(xml.StartElement) error) error {
	for depth := s.depth; s.depth >= depth; {
		token, err := s.next()
		if start, ok := token.(xml.StartElement); ok && s.depth == depth+1 {
			err = visit(start)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// content reads all the text within the current element, through its end tag.
func (s *xmlScanner) content() io.Reader { return &xmlContent{s, s.depth} }

type xmlContent struct {
	scanner *xmlScanner
	depth   int
}

func (c *xmlContent) Read(p []byte) (int, error) {
	for c.scanner.depth >= c.depth {
		if n, err := c.scanner.Read(p); !errors.Is(err, io.EOF) {
			return n, err
		}
		if _, err := c.scanner.next(); err != nil {
			return 0, err
		}
	}
	return 0, io.EOF
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
