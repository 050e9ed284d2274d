package problem

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"gavel/judge/problem/tree"
)

const maxYAMLSize = 2 * mib

// yaml decodes a settings file; an absent one leaves into as it is.
func (r *reading) yaml(e *tree.Entry, into any) {
	if e != nil {
		r.check(e.Path, decodeYAML(r.text(e), into))
	}
}

// warnUnknown points out the keys that a reader left over, which may be misspelt.
func (r *reading) warnUnknown(file string, keys map[string]yaml.Node, idle []string) {
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if !slices.Contains(idle, key) {
			r.warn("%s: the key %s is unknown and has no effect", file, key)
		}
	}
}

var oddBlank = regexp.MustCompile(`(?m)^ *\t|\x{a0}`)

var goType = regexp.MustCompile(`cannot unmarshal !!(\w+)( .*)? into .*`)

func decodeYAML(text string, into any) error {
	if len(text) > maxYAMLSize {
		return fmt.Errorf("the file is larger than %d MiB", maxYAMLSize/mib)
	}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil || document.IsZero() {
		if err != nil && oddBlank.MatchString(text) {
			return fmt.Errorf("%w (the file has a tab or a no-break space where YAML needs plain spaces)", err)
		}
		return err
	}
	if err := keepLastKeys(&document); err != nil {
		return err
	}
	err := document.Decode(into)
	if mismatch, ok := errors.AsType[*yaml.TypeError](err); ok {
		return errors.New(goType.ReplaceAllString(mismatch.Errors[0], "the value$2 is of the wrong kind ($1)"))
	}
	return err
}

// maxYAMLKeys bounds the decoder's search for repeated keys, which is quadratic.
const maxYAMLKeys = 2000

// keepLastKeys lets a repeated key replace the earlier one, as the formats' own tools do.
func keepLastKeys(n *yaml.Node) error {
	if n.Kind == yaml.MappingNode {
		if len(n.Content) > 2*maxYAMLKeys {
			return fmt.Errorf("line %d: there are more than %d keys", n.Line, maxYAMLKeys)
		}
		last := map[string]int{}
		for i := 0; i < len(n.Content); i += 2 {
			last[n.Content[i].Value] = i
		}
		var kept []*yaml.Node
		for i := 0; i < len(n.Content); i += 2 {
			if last[n.Content[i].Value] == i {
				kept = append(kept, n.Content[i], n.Content[i+1])
			}
		}
		n.Content = kept
	}
	for _, child := range n.Content {
		if err := keepLastKeys(child); err != nil {
			return err
		}
	}
	return nil
}

// number is a finite number, quoted or not.
type number float64

func (x *number) UnmarshalYAML(n *yaml.Node) error {
	v, err := parseNumber(n.Value)
	if err != nil {
		return fmt.Errorf("line %d: %w", n.Line, err)
	}
	*x = number(v)
	return nil
}

// or returns the number, or fallback where the key was absent.
func (x *number) or(fallback float64) float64 {
	if x == nil {
		return fallback
	}
	return float64(*x)
}

func parseNumber(text string) (float64, error) {
	v, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(v) || math.Abs(v) > 1e100 { // sums of scores must stay finite
		return 0, fmt.Errorf("%.40q is not a number", text)
	}
	return v, nil
}

// words is a list, or a string that is split on blanks. It is nil only when absent.
type words []string

func (w *words) UnmarshalYAML(n *yaml.Node) error {
	*w = words{}
	if n.Kind != yaml.ScalarNode {
		return n.Decode((*[]string)(w))
	}
	*w = append(*w, strings.Fields(n.Value)...)
	return nil
}

// named is a string, or a map that holds it under "name" or "file".
type named struct {
	Name string `yaml:"name"`
	File string `yaml:"file"`
	Lang string `yaml:"lang"`
}

func (x *named) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind == yaml.ScalarNode {
		x.Name, x.File = n.Value, n.Value
		return nil
	}
	type fields named
	return n.Decode((*fields)(x))
}

// oneOrMany is a list, or its only item.
type oneOrMany[T any] []T

func (l *oneOrMany[T]) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind == yaml.SequenceNode {
		return n.Decode((*[]T)(l))
	}
	*l = make([]T, 1)
	return n.Decode(&(*l)[0])
}

// oneOrKeyed is a map, or one value under the key "".
type oneOrKeyed[T any] map[string]T

func (m *oneOrKeyed[T]) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind == yaml.MappingNode {
		return n.Decode((*map[string]T)(m))
	}
	var only T
	err := n.Decode(&only)
	*m = oneOrKeyed[T]{"": only}
	return err
}
