package statement

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/net/html/charset"
)

const maxSVG = 16 << 20

var (
	// drawing matches the elements that only draw.
	drawing = regexp.MustCompile(`^(svg|g|a|defs|symbol|use|switch|title|desc|path|rect|circle|ellipse|line|polyline|` +
		`polygon|text|tspan|textPath|image|marker|pattern|clipPath|mask|linearGradient|radialGradient|stop|filter|fe[A-Z]\w+)$`)
	bitmap = regexp.MustCompile(`^data:image/(png|jpe?g|gif|webp);`)
	// reaching matches CSS that could fetch something, or spell such CSS with escapes.
	reaching = regexp.MustCompile(`(?i)url\(\s*(['"]\s*)?[^#'"\s]|@import|image-set|\\`)
)

// SafeSVG copies a picture without its scripts, animations and references to anything
// outside it.
func SafeSVG(r io.Reader) ([]byte, error) {
	decoder := xml.NewDecoder(io.LimitReader(r, maxSVG))
	decoder.Strict = false // editors define entities of their own
	decoder.CharsetReader = charset.NewReaderLabel
	var out bytes.Buffer
	for depth := 0; ; {
		token, err := decoder.Token()
		if err != nil {
			return nil, fmt.Errorf("not a whole SVG picture of at most %d MiB: %w", maxSVG>>20, err)
		}
		switch t := token.(type) {
		case xml.StartElement:
			if depth == 0 && t.Name.Local != "svg" {
				return nil, errors.New("not an SVG picture")
			}
			if drawing.MatchString(t.Name.Local) && depth < maxDepth {
				writeStart(&out, t, depth == 0)
				depth++
			} else if err := skipOrStyle(&out, decoder, t); err != nil {
				return nil, err
			}
		case xml.EndElement:
			out.WriteString("</" + t.Name.Local + ">")
			if depth--; depth == 0 {
				return out.Bytes(), nil
			}
		case xml.CharData:
			if depth > 0 {
				out.WriteString(xmlEscapes.Replace(string(t)))
			}
		}
	}
}

var xmlEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;")

func writeStart(out *bytes.Buffer, t xml.StartElement, root bool) {
	out.WriteString("<" + t.Name.Local)
	if root {
		out.WriteString(` xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"`)
	}
	written := map[string]bool{"xmlns": true}
	for _, a := range t.Attr {
		name := a.Name.Local
		safe := a.Name.Space == "" && !strings.Contains(name, ":") &&
			!strings.HasPrefix(strings.ToLower(name), "on") && !reaching.MatchString(a.Value)
		if name == "href" {
			name, safe = "xlink:href", strings.HasPrefix(a.Value, "#") || bitmap.MatchString(a.Value)
		}
		if safe && !written[name] {
			written[name] = true
			out.WriteString(" " + name + `="` + xmlEscapes.Replace(a.Value) + `"`)
		}
	}
	out.WriteString(">")
}

// skipOrStyle reads a whole element, and keeps it only if it is a harmless style sheet.
func skipOrStyle(out *bytes.Buffer, decoder *xml.Decoder, t xml.StartElement) error {
	var css string
	if err := decoder.DecodeElement(&css, &t); err != nil {
		return err
	}
	if t.Name.Local == "style" && !reaching.MatchString(css) {
		out.WriteString("<style>" + xmlEscapes.Replace(css) + "</style>")
	}
	return nil
}
