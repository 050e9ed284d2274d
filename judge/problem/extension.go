package problem

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"reflect"
	"slices"
	"strings"

	"gavel/judge/problem/tree"
)

const (
	// ExtensionFile lies at the top of an exported package that the Kattis format cannot describe in full.
	ExtensionFile = "gavel.json"
	// ExtensionVersion is the newest version of that file.
	ExtensionVersion = 1
	// MaxExtensionSize bounds it, with room for the most tests that a package may have.
	MaxExtensionSize = 64 * mib
)

// Extension is the content of ExtensionFile. gavel judges by it, and other
// judges by the Kattis files beside it.
type Extension struct {
	Version int `json:"version"`
	// Problem names each File by its path in the package, followed by a colon
	// and its own name where the two differ.
	Problem Problem `json:"problem"`
	// Config is problem.yaml as exported, by which later edits are told apart.
	Config string `json:"config"`
	// Derived holds the Digest of each file that only other judges read, by path.
	Derived map[string]string `json:"derived"`
}

// Digest sums up a file's content, whichever line ends a checkout gave it.
func Digest(content io.Reader) (string, error) {
	sum := sha256.New()
	_, _, err := copyClean(sum, content, make([]byte, 4*kib))
	return hex.EncodeToString(sum.Sum(nil)), err
}

func (k *kattis) readExtension(e *tree.Entry) {
	var x Extension
	if !k.check(e.Path, decodeExtension(e, &x)) {
		return
	}
	configured := *k.Problem
	*k.Problem = x.Problem
	k.Name, k.Format, k.Warnings = cmp.Or(k.Name, configured.Name), cmp.Or(k.Format, configured.Format), configured.Warnings
	if !k.check(e.Path, k.validate()) {
		return
	}
	k.followConfig(x.Config, &configured)
	k.noticeEdits(x.Derived, k.locateFiles())
}

func decodeExtension(e *tree.Entry, x *Extension) error {
	f, err := e.Open()
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	data, err := io.ReadAll(io.LimitReader(f, MaxExtensionSize+1))
	if err != nil {
		return err
	}
	if len(data) > MaxExtensionSize {
		return fmt.Errorf("the file is larger than %d MiB", MaxExtensionSize/mib)
	}
	text, _ := tree.Text(data)
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(x)
	if x.Version > ExtensionVersion {
		return fmt.Errorf("version %d needs a newer gavel; this one reads version %d", x.Version, ExtensionVersion)
	}
	if errors.Is(err, io.EOF) {
		return errors.New("the file is empty")
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: %w", 1+strings.Count(text[:min(int(syntax.Offset), len(text))], "\n"), err)
	}
	return err
}

// locateFiles finds the problem's files in the package, and returns their paths.
func (k *kattis) locateFiles() map[string]bool {
	data := map[*File]bool{}
	for t := range k.Tests.All() {
		data[&t.Input], data[&t.Answer] = true, true
	}
	used := map[string]bool{}
	for f := range k.Files() {
		path, name, _ := strings.Cut(f.Name, ":")
		name = cmp.Or(name, path)
		e := k.root.Find(path)
		if !e.IsFile() || !fs.ValidPath(name) || name == "." {
			k.fail("%s names %q, which is not a file in the package", ExtensionFile, f.Name)
			break
		}
		// Data of another size was edited since, perhaps on Windows.
		*f, used[e.Path] = k.order(e, name, data[f] && e.Size() != f.Size), true
	}
	return used
}

const extensionAdvice = "make the change in " + ExtensionFile + " instead, or delete that file to judge by the Kattis files alone"

// followConfig applies what was changed in problem.yaml since the export.
func (k *kattis) followConfig(exported string, configured *Problem) {
	var was kattisConfig
	k.check(ExtensionFile, decodeYAML(exported, &was))
	now, limits, rule := k.config, k.Limits, k.TimeRule
	changed := func(a, b any) bool { return !reflect.DeepEqual(a, b) }
	if changed(was.Type, now.Type) || changed(was.Limits.Passes, now.Limits.Passes) ||
		now.Constants != nil || now.Validation != nil || now.ValidatorFlags != nil {
		k.fail("problem.yaml: the kind of problem was changed after the export; %s", extensionAdvice)
	}

	k.Limits = Limits{}
	k.readLimits()
	if !changed(was.Limits.Time, now.Limits.Time) && limits.Time > 0 {
		k.Limits.Time, k.TimeRule = limits.Time, rule
	}
	if !changed(was.Limits.Memory, now.Limits.Memory) {
		k.Limits.Memory = limits.Memory
	}
	if !changed(was.Limits.Output, now.Limits.Output) {
		k.Limits.Output = limits.Output
	}
	if !changed(was.Limits.Code, now.Limits.Code) {
		k.Limits.Source = limits.Source
	}
	if changed(was.Languages, now.Languages) {
		k.Languages = configured.Languages
	}
	if changed(was.Keywords, now.Keywords) {
		k.Tags = configured.Tags
	}
	if changed(was.Source, now.Source) {
		k.Source = configured.Source
	}
	if changed(was.Name, now.Name) {
		for i := range k.Statements {
			s := &k.Statements[i]
			s.Title = cmp.Or(now.Name[cmp.Or(s.Language, "en")], now.Name[""], s.Title)
		}
		k.Title = cmp.Or(now.Name[""], now.Name["en"], k.Title)
		if len(k.Statements) > 0 {
			k.Title = cmp.Or(k.Statements[0].Title, k.Title)
		}
	}
}

// noticeEdits reports changes to the package that the extension would override.
func (k *kattis) noticeEdits(derived map[string]string, used map[string]bool) {
	notice := func(path, what string) {
		switch folder, _, _ := strings.Cut(path, "/"); folder {
		case "data", "include", "output_validator":
			k.fail("%s was %s after the export; %s", path, what, extensionAdvice)
		case "statement", "attachments", "submissions", "input_validators":
			k.warn("%s was %s after the export, to no effect; %s", path, what, extensionAdvice)
		}
	}
	for _, e := range k.root.Files() {
		if _, known := derived[e.Path]; !known && !used[e.Path] {
			notice(e.Path, "added")
		}
	}
	for _, path := range slices.Sorted(maps.Keys(derived)) {
		if e := k.root.Find(path); !e.IsFile() {
			notice(path, "removed")
		} else if k.err == nil && k.digestOf(e) != derived[path] {
			notice(path, "changed")
		}
	}
}

func (k *kattis) digestOf(e *tree.Entry) string {
	f, err := e.Open()
	if !k.check(e.Path, err) {
		return ""
	}
	defer func() { _ = f.Close() }()
	digest, err := Digest(f)
	k.check(e.Path, err)
	return digest
}
