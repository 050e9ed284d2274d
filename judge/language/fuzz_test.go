package language

import (
	"io/fs"
	"testing"
)

// FuzzSource covers what is read from a source before it is compiled: its encoding, classes and headers.
func FuzzSource(f *testing.F) {
	all := builtIn()
	for i := range all {
		f.Add(uint8(i), []byte("package a.b; public class C<T> { static class D { public static void main(String[] a) {} } }"))
		f.Add(uint8(i), []byte("\xef\xbb\xbf// \xd6\xd0\x95\\\r\n#include <bits/stdc++.h>\n#include \"a.h\"\nint main() {}"))
	}
	f.Fuzz(func(t *testing.T, i uint8, data []byte) {
		source := Source{Files: []File{{Data: data}}, GBKData: func() bool { return i >= 128 }}
		l := source.layOut(all[int(i)%len(all)])
		if len(l.files) != 1 || !fs.ValidPath(l.files[0].Name) || l.files[0].Name[0] == '-' || len(l.files[0].Name) > 255 {
			t.Fatalf("it is laid out as %q", l.names())
		}
		leadingHeaders(l.files[0].Data)
	})
}
