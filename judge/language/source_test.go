package language

import (
	"strings"
	"testing"
)

func TestJavaLayout(t *testing.T) {
	const main = "public static void main(String... args) {}"
	java := (&Set{all: builtIn()}).find("java")
	for text, want := range map[string]string{
		"class A { MAIN }": "Main.java A",
		"package a.b; public final class C<T> extends D { MAIN }":               "C.java a.b.C",
		"class Test { MAIN } public class Real { MAIN } class Z {MAIN}":         "Real.java Real",
		"public class A { static class B { MAIN } }":                            "A.java A$B",
		"class A { public class B {} MAIN }":                                    "Main.java A",
		`/* public class X { */ class A { String s = "}"; char c = '}'; MAIN }`: "Main.java A",
		"@SuppressWarnings({\"all\"}) public class 求和 { MAIN }":                 "求和.java 求和",
		"public class A { void run() { new B() { void main() {} }; } }":         "A.java ",
	} {
		source := Source{Files: []File{{Data: []byte(strings.ReplaceAll(text, "MAIN", main))}}}
		if l := source.layOut(java); l.files[0].Name+" "+l.class != want {
			t.Errorf("%s: got %s %s, want %s", text, l.files[0].Name, l.class, want)
		}
	}
}

func TestConfiguredRows(t *testing.T) {
	set, err := NewSet([]Language{{ID: "c", Name: "Our C"}, {ID: "perl", Extensions: []string{".pl"}, Runtime: "sh", Run: []string{"{runtime}"}}})
	if err != nil {
		t.Fatal(err)
	}
	if l, err := set.Get("c"); err != nil || l.Name != "Our C" || l.Compiler != "gcc" {
		t.Errorf("%+v, %v", l, err)
	}
	if guessed, err := set.Guess("A.PL"); err != nil || guessed[0].ID != "perl" {
		t.Errorf("%+v, %v", guessed, err)
	}
	for says, row := range map[string]Language{
		"not in the table": {ID: "a", Like: "b"}, "needs run": {ID: "a"}, "must match": {ID: "../a", Like: "c"},
		"not installed": {ID: "c", Compiler: "/no/such/gcc"},
	} {
		if _, err := NewSet([]Language{row}); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%+v: got %v, want %q", row, err, says)
		}
	}
}
